// The sum is kept in several parts.
#include <stdio.h>

enum { n = 3000, rounds = 220000 };

static float values[n];

__attribute__((noinline)) float squared_deviations(float mean) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < n; ++i) sum += (values[i] - mean) * (values[i] - mean);
  return sum;
}

int main(void) {
  for (int i = 0; i < n; ++i) values[i] = (float)(i % 9);
  double total = 0;
  for (int round = 0; round < rounds; ++round) total += squared_deviations((float)(round % 8));
  printf("%.0f\n", total);
}
