// They are multiplied by its reciprocal.
#include <stdio.h>

enum { n = 600, frames = 1600000 };

static double x[n], y[n], z[n], u[n], v[n];

__attribute__((noinline)) void project(double distance) {
  for (int i = 0; i < n; ++i) {
    const double nearness = 1 / (z[i] + distance);
    u[i] = x[i] * nearness;
    v[i] = y[i] * nearness;
  }
}

int main(void) {
  for (int i = 0; i < n; ++i) x[i] = y[i] = z[i] = i;
  for (int frame = 1; frame <= frames; ++frame) project(frame);
  printf("%.8f\n", u[n - 1] + v[7]);
}
