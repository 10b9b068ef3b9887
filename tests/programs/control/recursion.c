// An iteration walks a binary tree of 1023 calls, each of which does 4 FLOPs.
#include "program.h"

SEPARATE double walk(double x, int depth) {
  x = x * 0.5 + 0.1;
  if (depth > 1) x = walk(walk(x, depth - 1), depth - 1);
  return x * 0.9 + 0.3;
}

double kernel(long iterations) {
  double x = 1;
  for (long i = 0; i < iterations; ++i) x = walk(x, 10);
  return x;
}
