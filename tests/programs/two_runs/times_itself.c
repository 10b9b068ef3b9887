// Reads the clock in its loop and prints the time, as most solvers do, but its work is fixed.
// An iteration does 1 FLOP.
#include "program.h"

enum { steps = 100 };

double kernel(long iterations) {
  double sum = 0;
  long elapsed_ns = 0;
  for (int step = 0; step < steps; ++step) {
    const long start_ns = nanoseconds(CLOCK_MONOTONIC);
    sum = add_chain(sum, iterations / steps);
    elapsed_ns += nanoseconds(CLOCK_MONOTONIC) - start_ns;
  }
  printf("elapsed_ns %ld\n", elapsed_ns);
  return sum;
}
