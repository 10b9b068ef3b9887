// Velocities are advanced in one pass, and positions in another.
#include <stdio.h>
#include <stdlib.h>

enum { n = 5000000, steps = 110 };

__attribute__((noinline)) void advance(double* restrict position, double* restrict velocity) {
  for (int i = 0; i < n; ++i) velocity[i] -= 0.125 * position[i];
  for (int i = 0; i < n; ++i) position[i] += 0.125 * velocity[i];
}

int main(void) {
  double* state = malloc(sizeof(double[2][n]));
  if (state == NULL) return 1;
  for (int i = 0; i < 2 * n; ++i) state[i] = i % 13;
  for (int step = 0; step < steps; ++step) advance(state, state + n);
  printf("%.4f\n", state[100]);
  free(state);
}
