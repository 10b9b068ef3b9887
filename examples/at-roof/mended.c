// Mended: single precision is enough here, and moves half the bytes.
#include <stdio.h>
#include <stdlib.h>

enum { n = 12000000, sweeps = 90 };
typedef float real;

__attribute__((noinline)) void relax(real* restrict x, const real* restrict target) {
  for (int i = 0; i < n; ++i) x[i] += (real)0.125 * (target[i] - x[i]);
}

int main(void) {
  real* x = calloc(2 * (size_t)n, sizeof *x);
  if (x == NULL) return 1;
  real* target = x + n;
  for (int i = 0; i < n; ++i) target[i] = (real)(i % 7);
  for (int sweep = 0; sweep < sweeps; ++sweep) relax(x, target);
  printf("%.3f\n", x[n - 1]);
  free(x);
}
