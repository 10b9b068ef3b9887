// No trap: one loop of one FLOP per iteration, for tests of what happens around a program.
#include "program.h"

double kernel(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) sum += 0.1;
  return sum;
}
