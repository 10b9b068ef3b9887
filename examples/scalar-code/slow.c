// Particles in springs, built with -O2, at which GCC leaves a loop of unknown length scalar.
#include <stdio.h>

enum { particles = 1200, steps = 700000 };
static _Alignas(64) double position[particles], velocity[particles];

__attribute__((noinline)) void advance(int n, double* x, double* v, double dt) {
  for (int i = 0; i < n; ++i) {
    v[i] -= dt * x[i] * (1 + 0.1 * x[i] * x[i]);
    x[i] += dt * v[i];
  }
}

int main(void) {
  for (int i = 0; i < particles; ++i) position[i] = 0.001 * (i + 1);
  for (int step = 0; step < steps; ++step) advance(particles, position, velocity, 1e-5);
  printf("%.5f\n", position[particles - 1]);
}
