// One thread does 1 FLOP per iteration while another spins until it is done, as an idle BLAS thread does.
#include <pthread.h>
#include <stdatomic.h>

#include "program.h"

static atomic_int is_done;

static void* spin(void* unused) {
  while (!is_done) __builtin_ia32_pause();
  return unused;
}

double kernel(long iterations) {
  pthread_t spinner;
  require(pthread_create(&spinner, NULL, spin, NULL) == 0, "thread");
  const double sum = add_chain(0, iterations);
  is_done = 1;
  pthread_join(spinner, NULL);
  return sum;
}
