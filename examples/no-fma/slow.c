// The map x = x * x + c, built with -ffp-contract=off, which GCC's -std=c11 implies too.
#include <stdio.h>

enum { block = 32, blocks = 100, steps = 1000, passes = 5000 };
static _Alignas(64) double values[block * blocks];

__attribute__((noinline)) void iterate(double* restrict x, double c) {
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 32
    for (int i = 0; i < block; ++i) x[i] = x[i] * x[i] + c;
  }
}

int main(void) {
  for (int i = 0; i < block * blocks; ++i) values[i] = 0.0001 * i;
  for (int pass = 0; pass < passes; ++pass) {
    for (double* x = values; x < values + block * blocks; x += block) iterate(x, -0.5);
  }
  printf("%.6f\n", values[0]);
}
