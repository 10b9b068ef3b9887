// An iteration is one sweep of 2 FLOPs and, when optimised, three elements' bytes per element.
// Option: the number of elements, 1024 if none is given.
#include "program.h"

#ifndef REAL
#define REAL double
#endif

SEPARATE void triad(long length, REAL* restrict a, const REAL* restrict b, const REAL* restrict c, REAL s) {
  for (long i = 0; i < length; ++i) a[i] = b[i] + s * c[i];  // the triad
}

double kernel(long iterations) {
  const long length = number_option(1024);
  // Arrays a multiple of 4 KiB apart make loads wait for unrelated stores, in some runs and not in others.
  const long stride = length + 128;
  REAL* a = aligned_alloc(64, (3 * stride * sizeof(REAL) + 63) / 64 * 64);
  require(a != NULL, "aligned_alloc");
  for (long i = 0; i < 3 * stride; ++i) a[i] = (REAL)i;
  for (long sweep = 0; sweep < iterations; ++sweep) triad(length, a, a + stride, a + 2 * stride, (REAL)0.1);
  const double last = a[length - 1];
  free(a);
  return last;
}
