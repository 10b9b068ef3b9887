// An iteration reads the clock, which runs the kernel's code in user mode.
#include "program.h"

double kernel(long iterations) {
  for (long i = 0; i < iterations; ++i) nanoseconds(CLOCK_MONOTONIC);
  return 0;
}
