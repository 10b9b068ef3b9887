// Non-temporal stores write whole lines without reading them first.
#include <immintrin.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 12000000, sweeps = 70 };

__attribute__((noinline)) void scale(double* restrict to, const double* restrict from, double factor) {
  for (int i = 0; i < n; i += 4)
    _mm256_stream_pd(to + i, _mm256_mul_pd(_mm256_set1_pd(factor), _mm256_load_pd(from + i)));
  _mm_sfence();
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
