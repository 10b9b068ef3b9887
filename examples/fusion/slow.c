// Two loops each pull both arrays through memory.
#include <stdio.h>
#include <stdlib.h>

enum { n = 3000000, steps = 160 };

__attribute__((noinline)) void kick(double* restrict velocity, const double* restrict position) {
  for (int i = 0; i < n; ++i) velocity[i] -= 0.01 * position[i];
}

__attribute__((noinline)) void drift(double* restrict position, const double* restrict velocity) {
  for (int i = 0; i < n; ++i) position[i] += 0.01 * velocity[i];
}

int main(void) {
  double* position = malloc(2 * sizeof(double) * n);
  if (position == NULL) return 1;
  double* velocity = position + n;
  for (int i = 0; i < n; ++i) position[i] = velocity[i] = i % 5;
  for (int step = 0; step < steps; ++step) {
    kick(velocity, position);
    drift(position, velocity);
  }
  printf("%.6f\n", position[n - 1]);
  free(position);
}
