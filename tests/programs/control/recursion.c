// An iteration walks a binary tree of 1023 calls, each of which does 4 FLOPs.
// Option: a depth. It then walks one tree of that depth, from no loop at all.
#include "program.h"

SEPARATE double walk(double x, int depth) {
  x = x * 0.5 + 0.1;
  if (depth > 1) x = walk(walk(x, depth - 1), depth - 1);
  return x * 0.9 + 0.3;
}

double kernel(long iterations) {
  double x = 1;
  if (options[0]) return walk(x, (int)number_option(0));
  for (long i = 0; i < iterations; ++i) x = walk(x, 10);
  return x;
}
