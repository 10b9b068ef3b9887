// The heights of a wave are found with one sine at a time.
#include <math.h>
#include <stdio.h>

enum { n = 1500, steps = 50000 };

static double phase[n], height[n];

__attribute__((noinline)) void swell(double time) {
  for (int i = 0; i < n; ++i) height[i] = 2 + sin(phase[i] + time);
}

int main(void) {
  for (int i = 0; i < n; ++i) phase[i] = 0.001 * i;
  double total = 0;
  for (int step = 0; step < steps; ++step) {
    swell(1e-5 * step);
    total += height[step % n];
  }
  printf("%.1f\n", total);
}
