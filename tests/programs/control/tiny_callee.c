// A loop that does nothing but call a tiny function. An iteration does 2 FLOPs.
#include "program.h"

SEPARATE double scale_and_shift(double x) { return x * 0.5 + 0.1; }

double kernel(long iterations) {
  static double values[1024];
  for (long i = 0; i < iterations; ++i) values[i & 1023] = scale_and_shift(values[i & 1023]);
  return values[0];
}
