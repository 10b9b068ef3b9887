// A cubic is evaluated in single precision, one point at a time.
#include <stdio.h>

enum { n = 2000, fits = 700000 };

static float x[n], y[n];

__attribute__((noinline)) void evaluate(float constant) {
  for (int i = 0; i < n; ++i) y[i] = ((2 * x[i] + 3) * x[i] - 5) * x[i] + constant;
}

int main(void) {
  for (int i = 0; i < n; ++i) x[i] = (float)(i % 16);
  double total = 0;
  for (int fit = 0; fit < fits; ++fit) {
    evaluate((float)(fit % 4));
    total += y[fit % n];
  }
  printf("%.0f\n", total);
}
