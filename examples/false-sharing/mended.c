// Each thread's histogram has its cache lines to itself.
#include <omp.h>
#include <stdio.h>

enum { most_threads = 256, bins = 4, pitch = 32, n = 4096, sweeps = 120000 };

static _Alignas(128) int counts[most_threads][pitch];
static unsigned char values[n];

__attribute__((noinline)) void count(int* own) {
  for (int i = 0; i < n; ++i) ++own[values[i] % bins];
}

int main(void) {
  for (int i = 0; i < n; ++i) values[i] = (unsigned char)i;
#pragma omp parallel for
  for (int sweep = 0; sweep < sweeps; ++sweep) count(counts[omp_get_thread_num() % most_threads]);
  long total = 0;
  for (int thread = 0; thread < most_threads; ++thread) total += counts[thread][1];
  printf("%ld\n", total);
}
