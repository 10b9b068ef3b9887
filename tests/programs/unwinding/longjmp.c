// Leaves a loop from a callee, long before its end. An iteration does 2000 FLOPs.
#include <setjmp.h>

#include "program.h"

static jmp_buf back;
static double sum;

SEPARATE void leave_at(long step, long last) {
  if (step == last) longjmp(back, 1);
}

SEPARATE void never_finish(long steps) {
  for (long step = 1; step <= steps; ++step) {
    sum = add_chain(sum, 100);
    leave_at(step, 10);
  }
}

double kernel(long iterations) {
  for (volatile long i = 0; i < iterations; ++i) {
    if (setjmp(back) == 0) never_finish(iterations);
    sum = add_chain(sum, 1000);
  }
  return sum;
}
