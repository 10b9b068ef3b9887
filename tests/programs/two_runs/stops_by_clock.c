// Computes for as many milliseconds as it is given iterations, so no two runs do the same work.
// With an option, its result and output hide that.
#include "program.h"

double kernel(long iterations) {
  const long end_ns = nanoseconds(CLOCK_MONOTONIC) + iterations * 1000000;
  volatile double sum = 0;
  while (nanoseconds(CLOCK_MONOTONIC) < end_ns) sum = add_chain(sum, 10000);
  return options[0] ? 0 : sum;
}
