// One loop, whose callee does 2 FLOPs in one phase and 22 in the next. An iteration does 26 FLOPs.
#include "program.h"

SEPARATE double update(double x, int is_stiff) {
  if (is_stiff) {
#pragma GCC unroll 10
    for (int i = 0; i < 10; ++i) x = 0.9 * x + 0.3;
  }
  return 0.5 * x + 0.1;
}

double kernel(long iterations) {
  static double cells[1024];
  for (int phase = 0; phase < 4; ++phase) {
    const int is_stiff = phase % 2;
    for (long i = 0; i < iterations >> is_stiff; ++i) cells[i % 1024] = update(cells[i % 1024], is_stiff);
  }
  return cells[0];
}
