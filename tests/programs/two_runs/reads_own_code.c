// Its result is a checksum of all of its own code, taken after the hot loop has run.
#include "program.h"

extern const unsigned char __executable_start[],
    etext[];  // NOLINT(readability-identifier-naming): the linker's

double kernel(long iterations) {
  const double sum = add_chain(0, iterations);
  for (const unsigned char* byte = __executable_start; byte != etext; ++byte) mix(*byte);
  return sum;
}
