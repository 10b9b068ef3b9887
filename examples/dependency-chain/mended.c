// Mended: the directive lets each lane of a vector keep a sum of its own.
#include <stdio.h>

enum { n = 100000, passes = 10000 };
static _Alignas(64) double x[n], y[n], weight[n];

__attribute__((noinline)) double distance(void) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += weight[i] * (x[i] - y[i]) * (x[i] - y[i]);
  return sum;
}

int main(void) {
  for (int i = 0; i < n; ++i) {
    x[i] = i % 5;
    y[i] = i % 3;
    weight[i] = 1 + i % 2;
  }
  double sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    x[pass] = pass % 7;
    sum += distance();
  }
  printf("%.0f\n", sum);
}
