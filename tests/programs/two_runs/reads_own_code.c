// Its result includes a checksum of all of its own code, taken after the hot loop has run.
#include "program.h"

// The linker defines both.
extern const unsigned char code_start[] __asm__("__executable_start");
extern const unsigned char code_end[] __asm__("etext");

double kernel(long iterations) {
  const double sum = add_chain(0, iterations);
  for (const unsigned char* byte = code_start; byte != code_end; ++byte) mix(*byte);
  return sum;
}
