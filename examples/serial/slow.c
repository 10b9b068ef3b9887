// Of a time step's two loops, only the first is parallel.
#include <math.h>
#include <stdio.h>

enum { cells = 16000, steps = 12000 };
static _Alignas(64) double density[cells], sound_speed[cells];

__attribute__((noinline)) void compress(void) {
#pragma omp parallel for
  for (int i = 0; i < cells; ++i) density[i] = 1 + sound_speed[i] / (2 + density[i]);
}

__attribute__((noinline)) void equation_of_state(void) {
  for (int i = 0; i < cells; ++i) {
    const double root = sqrt(density[i]);
    sound_speed[i] = sqrt(1.4 * root + sqrt(1 + root)) + sqrt(2 + sqrt(3 + root)) / (1 + root);
  }
}

int main(void) {
  for (int i = 0; i < cells; ++i) density[i] = 1 + i % 10;
  for (int step = 0; step < steps; ++step) {
    compress();
    equation_of_state();
  }
  printf("%.6f\n", density[cells - 1]);
}
