// An iteration does 1 FLOP, in a callee that has a thousandth of the time and so hardly ever gets a sample.
#include "program.h"

SEPARATE double shift(double x) { return x + 0.1; }

double kernel(long iterations) {
  double sum = 0;
  unsigned long state = 1;
  for (long i = 0; i < iterations; ++i) {
    for (int j = 0; j < 1000; ++j) state = state * 6364136223846793005UL + 1;
    sum = shift(sum);
  }
  mix((long)state);
  return sum;
}
