// Mended: threads take small chunks as they become free.
#include <math.h>
#include <stdio.h>

enum { bodies = 8000, steps = 100 };
static _Alignas(64) double position[bodies], potential[bodies];

__attribute__((noinline)) void interact(double softening) {
#pragma omp parallel for schedule(dynamic, 16)
  for (int i = 0; i < bodies; ++i) {
    const double here = position[i];
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < i; ++j) sum += 1 / (fabs(here - position[j]) + softening);
    potential[i] += sum;
  }
}

int main(void) {
  for (int i = 0; i < bodies; ++i) position[i] = 0.01 * i;
  for (int step = 0; step < steps; ++step) interact(1 + step);
  printf("%.6g\n", potential[bodies - 1]);
}
