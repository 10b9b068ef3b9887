// One thread writes the arrays first, which puts all their pages on its NUMA node.
#include <stdio.h>
#include <stdlib.h>

enum { n = 40000000, sweeps = 40 };

__attribute__((noinline)) void relax(double* restrict x, const double* restrict target) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) x[i] += 0.125 * (target[i] - x[i]);
}

int main(void) {
  double* x = aligned_alloc(64, 2 * sizeof *x * n);
  if (x == NULL) return 1;
  double* target = x + n;
  for (int i = 0; i < n; ++i) {
    x[i] = 0;
    target[i] = i % 7;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) relax(x, target);
  printf("%.6f\n", x[n - 1]);
  free(x);
}
