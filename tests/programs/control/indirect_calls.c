// Calls through pointers, to functions that leave by a tail call. An iteration does 8 FLOPs.
#include "program.h"

SEPARATE double finish(double x) { return (x * 0.3 + 0.7) * 0.5 + 0.9; }
SEPARATE double even(double x) { return finish((x * 0.2 + 0.1) * 0.6 + 0.4); }
SEPARATE double odd(double x) { return finish((x * 0.4 + 0.3) * 0.8 + 0.2); }

double kernel(long iterations) {
  double (*volatile steps[])(double) = {even, odd};
  double x = 1;
  for (long i = 0; i < iterations; ++i) x = steps[i & 1](x);
  return x;
}
