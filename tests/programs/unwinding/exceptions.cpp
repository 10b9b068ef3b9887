// Every eighth iteration throws through a destructor. Either way an iteration does 2001 FLOPs.
#include "program.h"

struct AddOnExit {
  double& sum;
  ~AddOnExit() { sum += 0.1; }
};

SEPARATE void step(double& sum, long i) {
  const AddOnExit guard{sum};
  sum = add_chain(sum, 1000);
  if (i % 8 == 0) throw i;
}

double kernel(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) {
    try {
      step(sum, i);
      sum = add_chain(sum, 1000);
    } catch (const long& thrown) {
      mix(thrown);
      sum = add_chain(sum, 1000);
    }
  }
  return sum;
}
