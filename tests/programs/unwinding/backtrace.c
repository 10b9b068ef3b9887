// Walks the stack through two hot functions; the depth is part of the result. An iteration does
// 20000 FLOPs.
#include <execinfo.h>

#include "program.h"

SEPARATE double look_back(double sum) {
  void* frames[32];
  mix(backtrace(frames, 32));
  return add_chain(sum, 10000);
}

double kernel(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) sum = add_chain(look_back(sum), 10000);
  return sum;
}
