// Built with -fnon-call-exceptions: a load throws, by way of a signal handler, so the unwinder must know
// every instruction of the loop. An iteration does 32768 FLOPs and faults on the next.
#include "guarded_array.h"

struct Fault {};

static void throw_fault(int /*signal_number*/) { throw Fault(); }

double kernel(long iterations) {
  static volatile double sum;
  const double* array = guarded_array(throw_fault);
  for (long i = 0; i < iterations; ++i) {
    try {
      sum_with_guard(array, &sum);
    } catch (const Fault&) {
      mix(i);
    }
  }
  return sum;
}
