// Each body meets those before it, so the second half of the loop has three quarters of the work.
#include <stdio.h>

enum { bodies = 8000, steps = 100 };
static _Alignas(64) double position[bodies], potential[bodies];

__attribute__((noinline)) double potential_at(double here, int others, double softening) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int j = 0; j < others; ++j) sum += 1 / ((here - position[j]) * (here - position[j]) + softening);
  return sum;
}

void interact(double softening) {
#pragma omp parallel for
  for (int i = 0; i < bodies; ++i) potential[i] += potential_at(position[i], i, softening);
}

int main(void) {
  for (int i = 0; i < bodies; ++i) position[i] = 0.01 * i;
  for (int step = 0; step < steps; ++step) interact(1 + step);
  printf("%.6g\n", potential[bodies - 1]);
}
