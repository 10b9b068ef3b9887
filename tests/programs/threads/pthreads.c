// Rounds of four threads, all in one loop at once. An iteration does 1 FLOP.
// Option: the number of rounds; with many, each thread is short.
#include <pthread.h>

#include "program.h"

enum { threads = 4 };

static long iterations_per_thread;

static void* work(void* sum) {
  *(double*)sum = add_chain(*(double*)sum, iterations_per_thread);
  return NULL;
}

double kernel(long iterations) {
  const long rounds = number_option(1);
  iterations_per_thread = iterations / rounds / threads;
  pthread_t ids[threads];
  double sums[threads] = {0};
  for (long round = 0; round < rounds; ++round) {
    for (int i = 0; i < threads; ++i) require(pthread_create(&ids[i], NULL, work, &sums[i]) == 0, "thread");
    for (int i = 0; i < threads; ++i) pthread_join(ids[i], NULL);
  }
  for (int i = 0; i < threads; ++i) mix((long)sums[i]);
  return sums[0];
}
