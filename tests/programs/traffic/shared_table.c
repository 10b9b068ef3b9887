// Two threads each sum the same 1.25 MiB, and each a further 128 KiB of its own.
#include <pthread.h>

#include "program.h"

enum { shared_count = 160 << 10, own_count = 16 << 10 };
static long table[shared_count], own[2][own_count], sweeps;

SEPARATE long sum_both(const long* mine) {
  long sum = 0;
  for (long i = 0; i < shared_count; i += 8) sum += table[i];
  for (long i = 0; i < own_count; i += 8) sum += mine[i];
  return sum;
}

static void* sweep(void* mine) {
  for (long i = 0; i < sweeps; ++i) *(long*)mine = sum_both(mine) & 1;
  return NULL;
}

double kernel(long iterations) {
  sweeps = iterations;
  for (long i = 0; i < shared_count; ++i) table[i] = own[i & 1][i / 2 % own_count] = i;
  pthread_t other;
  require(pthread_create(&other, NULL, sweep, own[1]) == 0, "thread");
  sweep(own[0]);
  pthread_join(other, NULL);
  return (double)own[1][0];
}
