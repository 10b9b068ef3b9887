// Each line of the result is read from DRAM before it is overwritten.
#include <stdio.h>
#include <stdlib.h>

enum { n = 12000000, sweeps = 70 };

__attribute__((noinline)) void scale(double* restrict to, const double* restrict from, double factor) {
  for (int i = 0; i < n; ++i) to[i] = factor * from[i];
}

int main(void) {
  double* from = aligned_alloc(64, 2 * sizeof(double) * n);
  if (from == NULL) return 1;
  double* to = from + n;
  for (int i = 0; i < n; ++i) from[i] = to[i] = i % 7;
  for (int sweep = 0; sweep < sweeps; ++sweep) scale(to, from, sweep);
  printf("%.1f\n", to[n - 1]);
  free(from);
}
