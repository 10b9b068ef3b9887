// Three phases, each in a function of its own. An iteration does 1 FLOP in the first, 2 in the second, and 2
// in the third, through a callee that the second has too.
#include "program.h"

SEPARATE double shift_twice(double x) { return x + 0.1 + 0.2; }

SEPARATE double early(long count) { return add_chain(0, count); }

SEPARATE double middle(double sum, long count) {
  for (long i = 0; i < count; ++i) sum = shift_twice(sum);
  return sum;
}

SEPARATE double late(double sum, long count) {
  for (long i = 0; i < count; i += 100) {
    for (int j = 0; j < 100; ++j) sum = shift_twice(sum);
  }
  return -sum;
}

double kernel(long iterations) { return late(middle(early(iterations), iterations), iterations); }
