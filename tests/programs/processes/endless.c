// usage: endless ITERATIONS [FILE]
// Computes. Given a file, it then writes its process id there and computes on until something ends it.
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  const double sum = add_chain(0, iterations);
  if (!options[0]) return sum;
  FILE* file = fopen(options[0], "a");
  require(file && fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0, options[0]);
  // Minutes, not for ever, in case the test dies first.
  return add_chain(sum, 2000 * iterations);
}
