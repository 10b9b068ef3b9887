// An iteration is one product of two n x n matrices by OpenBLAS: 2n^3 FLOPs. Option: n.
#include <cblas.h>

#include "program.h"

double kernel(long iterations) {
  const int n = (int)number_option(1000);
  const long size = (long)n * n;
  double* a = calloc(3 * size, sizeof(double));
  require(a != NULL, "calloc");
  for (long i = 0; i < 2 * size; ++i) a[i] = (double)(i % 17);
  for (long i = 0; i < iterations; ++i) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, a + size, n, 1, a + 2 * size, n);
  }
  const double last = a[3 * size - 1];
  free(a);
  return last;
}
