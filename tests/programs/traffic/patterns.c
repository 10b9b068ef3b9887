// usage: patterns SWEEPS KIND N [M]
// Loops whose traffic has a closed form. Each is in the function of its KIND.
#include <string.h>

#include "program.h"

// Each starts a few lines further into its page, so that they do not compete for the same sets.
static double* array_of(long count) {
  static int made;
  double* values =
      (double*)aligned_alloc(4096, (count * sizeof(double) / 4096 + 2) * 4096) + 72 * (made++ % 7);
  for (long i = 0; i < count; ++i) values[i] = 1.0 / (double)(1 + i % 61);
  return values;
}

SEPARATE void triad(double* restrict a, const double* b, const double* c, long n) {
  for (long i = 0; i < n; ++i) a[i] = b[i] + 0.5 * c[i];
}

// M rows of N.
SEPARATE void stencil(double* restrict to, const double* from, long n, long m) {
  for (long row = 1; row < m - 1; ++row) {
    for (long i = row * n + 1; i < row * n + n - 1; ++i)
      to[i] = 0.25 * (from[i - n] + from[i - 1] + from[i + 1] + from[i + n]);
  }
}

SEPARATE void transpose(double* restrict to, const double* from, long n) {
  for (long i = 0; i < n; ++i) {
    for (long j = 0; j < n; ++j) to[j * n + i] = from[i * n + j];
  }
}

// M rows of the product. `volatile` keeps the compiler from mending it.
SEPARATE void naive_product(double* restrict c, const double* a, const volatile double* b, long n, long m) {
  for (long i = 0; i < m; ++i) {
    for (long j = 0; j < n; ++j) {
      double sum = 0;
      for (long k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
}

INLINED void multiply_tiles(double* restrict c, const double* a, const double* b, long n, long tile) {
  for (long i = 0; i < tile; ++i) {
    for (long k = 0; k < tile; ++k) {
      for (long j = 0; j < tile; ++j) c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
  }
}

// In tiles of M, which divides N.
SEPARATE void blocked_product(double* restrict c, const double* a, const double* b, long n, long m) {
  for (long i = 0; i < n; i += m) {
    for (long j = 0; j < n; j += m) {
      for (long k = 0; k < n; k += m) multiply_tiles(c + i * n + j, a + i * n + k, b + k * n + j, n, m);
    }
  }
}

SEPARATE void spmv(double* restrict y, const double* values, const int* columns, const int* starts,
                   const double* x, long n) {
  for (long row = 0; row < n; ++row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

// N rows with a band of M.
static double multiply_by_band(long sweeps, long n, long m) {
  double *values = array_of(n * m), *x = array_of(n + m), *y = array_of(n);
  int *columns = malloc(n * m * sizeof(int)), *starts = malloc((n + 1) * sizeof(int));
  for (long row = 0; row <= n; ++row) starts[row] = (int)(row * m);
  for (long k = 0; k < n * m; ++k) columns[k] = (int)(k / m + k % m);
  for (long sweep = 0; sweep < sweeps; ++sweep) spmv(y, values, columns, starts, x, n);
  free(columns);
  free(starts);
  return y[n / 2];
}

SEPARATE void produce(double* restrict to, const double* from, long n) {
  for (long i = 0; i < n; ++i) to[i] = 0.5 * from[i];
}

SEPARATE double consume(double sum, const double* from, long n) {
  for (long i = 0; i < n; ++i) sum += from[i];
  return sum;
}

double kernel(long sweeps) {
  const char* kind = options[0];
  const long n = atol(options[1]), m = options[2] ? atol(options[2]) : 1;
  if (strcmp(kind, "spmv") == 0) return multiply_by_band(sweeps, n, m);
  const int is_product = strstr(kind, "product") != NULL,
            is_square = is_product || strcmp(kind, "transpose") == 0;
  const long count = n * (is_square ? n : m);
  double *a = array_of(count), *b = array_of(count),
         *c = is_product || strcmp(kind, "triad") == 0 ? array_of(count) : a;
  for (long sweep = 0; sweep < sweeps; ++sweep) {
    if (strcmp(kind, "triad") == 0) triad(a, b, c, n);
    if (strcmp(kind, "stencil") == 0) stencil(a, b, n, m);
    if (strcmp(kind, "transpose") == 0) transpose(a, b, n);
    if (strcmp(kind, "naive_product") == 0) naive_product(a, b, c, n, m);
    if (strcmp(kind, "blocked_product") == 0) blocked_product(a, b, c, n, m);
    // M pieces of N, each handed from one loop to the next.
    for (long piece = 0; piece < m && strcmp(kind, "produce") == 0; ++piece) {
      produce(a + piece * n, b + piece * n, n);
      a[0] = consume(0, a + piece * n, n);
    }
  }
  return a[count / 2];
}
