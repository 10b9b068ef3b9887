// The region "guarded" is left by an exception, and declares its n FLOPs as fp32.
// Sweep::step, always inlined, runs n FLOPs on each of two threads through callees, and so does `elsewhere`.
// Through `roomy` it runs 4n more, from under a frame that is too large for a sample's copy of the stack.
#include <rafter/regions.h>

#include "program.h"

namespace {

SEPARATE double own_chain(double sum, long count) {
  for (long i = 0; i < count; ++i) sum += 0.1;
  return sum;
}

SEPARATE double other_chain(double sum, long count) {
  for (long i = 0; i < count; ++i) sum += 0.2;
  return sum;
}

template <double (*Chain)(double, long)>
SEPARATE double on_two_threads(long count) {
  double sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += Chain(0, count);
  return sum;
}

SEPARATE double roomy(long count) {
  volatile double room[1000];
  for (volatile double& element : room) element = 0;  // a sample's copy ends at a page that was never touched
  room[count % 1000] = add_chain(0, count);
  return room[count % 1000];
}

SEPARATE double elsewhere(long count) { return on_two_threads<other_chain>(count) + 1; }

SEPARATE void throwing(long count) {
  RAFTER_REGION("guarded");
  rafter_region_declare_as("guarded", count, count, RAFTER_FP32, RAFTER_L1);
  throw other_chain(0, count);
}

}  // namespace

namespace solver {

template <class Real>
struct Sweep {
  __attribute__((always_inline)) Real step(long count) const {
    return on_two_threads<own_chain>(count) + roomy(4 * count) + 1;
  }
};

}  // namespace solver

double kernel(long iterations) {
  const double sum = solver::Sweep<double>().step(iterations) + elsewhere(iterations);
  try {
    throwing(iterations);
  } catch (double thrown) {
    return sum + thrown;
  }
  return sum;
}
