// A loop calls a brief function, which calls one that takes nearly all of the time: 16 FLOPs an iteration.
#include "program.h"

SEPARATE double inner(double x) {
#pragma GCC unroll 15
  for (int i = 0; i < 15; ++i) x += 0.1;
  return x;
}

static double (*volatile indirectly)(double) = inner;

// Its call is too short to be patched in place, so its copy makes the return address by hand.
SEPARATE double outer(double x) { return indirectly(x) + 0.1; }

double kernel(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) sum = outer(sum);
  return sum;
}
