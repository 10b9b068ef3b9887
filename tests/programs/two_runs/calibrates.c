// Times a trial, then computes for about as many milliseconds as it is given iterations.
#include "program.h"

SEPARATE double step(double sum) { return add_chain(sum, 1000000); }

double kernel(long iterations) {
  const long start_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  double sum = step(0);
  const long steps = iterations * 1000000 / (nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start_ns);
  for (long i = 0; i < steps; ++i) sum = step(sum);
  return sum;
}
