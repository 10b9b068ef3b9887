// Linked with a second copy of itself, so two static functions are called `step`. Each has a part `step.cold`
// that never jumps back.
#include <stdlib.h>

#include "program.h"

SEPARATE static double step(double x) {
  if (x < 0) abort();
  return x * 0.5 + 1;
}

double kernel(long iterations) {
  double x = 1;
  for (long i = 0; i < iterations; ++i) x = step(x);
  return x;
}
