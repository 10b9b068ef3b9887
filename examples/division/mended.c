// Mended: it divides once, and multiplies by the reciprocals.
#include <stdio.h>

enum { n = 720, passes = 1800000 };
static _Alignas(64) double east[n], west[n], north[n], south[n], divergence[n];

__attribute__((noinline)) void differentiate(double dx, double dy) {
  const double per_dx = 1 / dx, per_dy = 1 / dy;
  for (int i = 0; i < n; ++i) divergence[i] = (east[i] - west[i]) * per_dx + (north[i] - south[i]) * per_dy;
}

int main(void) {
  for (int i = 0; i < n; ++i) {
    east[i] = i % 7;
    west[i] = i % 3;
    north[i] = i % 11;
    south[i] = i % 5;
  }
  double sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    differentiate(0.1 + pass % 3, 0.3 + pass % 5);
    sum += divergence[pass % n];
  }
  printf("%.6g\n", sum);
}
