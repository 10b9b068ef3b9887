// One thread does 1 FLOP per iteration while the other waits at the barrier.
#include "program.h"

double kernel(long iterations) {
  double sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  sum = add_chain(0, iterations);
  return sum;
}
