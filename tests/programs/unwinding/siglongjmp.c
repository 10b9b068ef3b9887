// A signal handler leaves a loop for good. An iteration does 32768 FLOPs and faults on the next.
#include <setjmp.h>

#include "guarded_array.h"

static sigjmp_buf back;
static volatile double sum;

static void leave(int signal_number) { siglongjmp(back, signal_number); }

double kernel(long iterations) {
  const double* array = guarded_array(leave);
  for (volatile long i = 0; i < iterations; ++i) {
    if (sigsetjmp(back, 1) == 0) sum_with_guard(array, &sum);
  }
  return sum;
}
