// One loop does both, so each array passes through memory once in a step.
#include <stdio.h>
#include <stdlib.h>

enum { n = 3000000, steps = 160 };

__attribute__((noinline)) void advance(double* restrict position, double* restrict velocity) {
  for (int i = 0; i < n; ++i) {
    velocity[i] -= 0.01 * position[i];
    position[i] += 0.01 * velocity[i];
  }
}

int main(void) {
  double* position = malloc(2 * sizeof(double) * n);
  if (position == NULL) return 1;
  double* velocity = position + n;
  for (int i = 0; i < n; ++i) position[i] = velocity[i] = i % 5;
  for (int step = 0; step < steps; ++step) {
    advance(position, velocity);
  }
  printf("%.6f\n", position[n - 1]);
  free(position);
}
