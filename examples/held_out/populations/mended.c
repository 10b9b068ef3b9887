// The same, built with vectors.
#include <stdio.h>

enum { n = 900, steps = 1100000 };

static double prey[n], hunters[n];

__attribute__((noinline)) void advance(double* restrict x, double* restrict y, int count, double dt) {
  for (int i = 0; i < count; ++i) {
    const double meetings = x[i] * y[i];
    x[i] += dt * (1.1 * x[i] - 0.4 * meetings);
    y[i] += dt * (0.1 * meetings - 0.4 * y[i]);
  }
}

int main(int argc, char** argv) {
  (void)argv;
  for (int i = 0; i < n; ++i) prey[i] = hunters[i] = 2 + i % 4;
  for (int step = 0; step < steps; ++step) advance(prey, hunters, n + 1 - argc, 1e-6);
  printf("%.4f\n", prey[5]);
}
