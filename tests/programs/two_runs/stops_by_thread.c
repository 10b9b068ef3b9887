// Computes until another thread sets a flag, after as many milliseconds as it is given iterations.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "program.h"

static long milliseconds;

static void* stop_later(void* flag) {
  usleep(milliseconds * 1000);
  atomic_store((atomic_bool*)flag, 1);
  return NULL;
}

SEPARATE void step(double* sum) { *sum = add_chain(*sum, 10000); }

double kernel(long iterations) {
  milliseconds = iterations;
  atomic_bool stop = 0;
  pthread_t timer;
  require(pthread_create(&timer, NULL, stop_later, &stop) == 0, "thread");
  double sum = 0;
  while (!atomic_load(&stop)) step(&sum);
  pthread_join(timer, NULL);
  return 0;
}
