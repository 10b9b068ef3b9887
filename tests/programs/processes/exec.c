// Does 1 FLOP per iteration, then becomes the command in its options, which discards its memory.
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  const volatile double sum = add_chain(0, iterations);
  require(execv(options[0], options) == 0, options[0]);
  return sum;
}
