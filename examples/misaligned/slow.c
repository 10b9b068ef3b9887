// The arrays start 8 bytes into a cache line, so many of the vector accesses straddle two.
#include <stdio.h>
#include <stdlib.h>

enum { n = 1024, pitch = n + 40, offset = 1, sweeps = 6000000 };

static _Alignas(64) double memory[3 * pitch];

__attribute__((noinline)) void add(double* restrict sum, const double* restrict left,
                                   const double* restrict right) {
#pragma GCC unroll 4
  for (int i = 0; i < n; ++i) sum[i] = left[i] + right[i];
}

int main(void) {
  double *sum = memory + offset, *left = sum + pitch, *right = left + pitch;
  for (int i = 0; i < n; ++i) left[i] = right[i] = i;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    left[0] = sweep;
    add(sum, left, right);
  }
  printf("%.1f\n", sum[0] + sum[n - 1]);
}
