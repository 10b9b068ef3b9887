// A SIGSEGV handler mends the fault and returns into the middle of a loop. An iteration does 40960 FLOPs.
#include "guarded_array.h"

static double* array;
static volatile double sum;

static void open_guard(int signal_number) {
  mix(signal_number);
  protect_guard(array, PROT_READ);
}

double kernel(long iterations) {
  array = guarded_array(open_guard);
  for (long i = 0; i < iterations; ++i) {
    sum_with_guard(array, &sum);
    protect_guard(array, PROT_NONE);
  }
  return sum;
}
