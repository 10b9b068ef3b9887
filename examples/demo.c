// The program that `rafter demo` profiles. It knows nothing of Rafter: any binary would do.
// Built with -DMENDED, it follows the advice that it gets.
#include <stdio.h>
#include <stdlib.h>

// One binary for every x86-64 processor: the loader picks the widest version that this one can run.
#if defined(__x86_64__)
#define KERNEL __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define KERNEL __attribute__((noinline))
#endif

// Three arrays of 64 MiB outgrow the caches.
// Their size is no power of two, so that they do not compete for the same cache sets.
enum { rows = 2100, columns = 4000, elements = rows * columns };

// 14 AVX registers: enough independent operations to hide the latency of two FMA units, and none spilled.
enum { block = 56, blocks = 100, steps = 128 };

// Memory-bound: 2 FLOPs for every 24 bytes.
KERNEL void stream_triad(double* restrict a, const double* restrict b, const double* restrict c,
                         double scale) {
  for (int i = 0; i < elements; ++i) a[i] = b[i] + scale * c[i];
}

// Compute-bound: x = x * x + c, over and over in registers, which makes 256 FLOPs for every 16 bytes.
KERNEL void iterate_map(double* restrict values, double c) {
  for (double* x = values; x < values + block * blocks; x += block) {
    for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 56
      for (int i = 0; i < block; ++i) x[i] = x[i] * x[i] + c;
    }
  }
}

#ifndef MENDED
// Badly written: it walks down the columns of a matrix that is stored by rows, and uses 8 bytes of each cache
// line that it fetches.
__attribute__((noinline)) double sum_matrix(const double* matrix) {
  double sum = 0;
  for (int column = 0; column < columns; ++column) {
    for (int row = 0; row < rows; ++row) sum += matrix[row * columns + column];
  }
  return sum;
}
#else
// Mended: the two loops are swapped.
__attribute__((noinline)) double sum_matrix(const double* matrix) {
  double sum = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) sum += matrix[row * columns + column];
  }
  return sum;
}
#endif

int main(void) {
  double* a = aligned_alloc(64, 3 * sizeof(double) * elements);
  if (a == NULL) {
    fputs("demo: not enough memory\n", stderr);
    return 1;
  }
  double* b = a + elements;
  double* c = b + elements;
  for (int i = 0; i < 3 * elements; ++i) a[i] = 1.0 / (1 + (i & 63));

  for (int pass = 0; pass < 20; ++pass) stream_triad(a, b, c, 0.01 * pass);
  for (int pass = 0; pass < 6000; ++pass) iterate_map(a, -1.25);
  double checksum = 0;
  for (int pass = 0; pass < 24; ++pass) {
    a[pass] = pass;
    checksum += sum_matrix(a);
  }
  free(a);
  // Using the result keeps the compiler from dropping the work.
  return checksum > 0 ? 0 : 1;
}
