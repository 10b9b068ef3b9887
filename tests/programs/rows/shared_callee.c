// Two loops call one function with no loop of its own: `polynomial`, of 6 FLOPs, or the one named by CALLEE.
// Per iteration `once` calls it once and `thrice` three times, each adding 1 FLOP per call. The argument
// is always the same, so every call does the same work.
#include <math.h>

#include "program.h"

static volatile double argument = 0.7;

SEPARATE double polynomial(double x) { return ((0.1 * x + 0.2) * x + 0.3) * x + 0.4; }

#ifndef CALLEE
#define CALLEE polynomial
#endif

SEPARATE double once(double sum, long calls) {
  for (long i = 0; i < calls; ++i) sum += CALLEE(argument);
  return sum;
}

SEPARATE double thrice(double sum, long calls) {
  for (long i = 0; i < calls; ++i) sum -= CALLEE(argument);
  return sum;
}

double kernel(long iterations) { return thrice(once(0, iterations), 3 * iterations); }
