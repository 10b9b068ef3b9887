// A shared library whose iteration does 1 FLOP, or 2 when built with TWO_FLOPS.
#include "program.h"

double library_sum(double sum, long iterations) {
  for (long i = 0; i < iterations; ++i) {
    sum += 0.1;
#ifdef TWO_FLOPS
    sum *= 0.9;
#endif
  }
  return sum;
}
