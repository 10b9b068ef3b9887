// Sleeps 30 times for 10 ms inside its loop nest. An iteration does 1 FLOP.
#include <unistd.h>

#include "program.h"

enum { naps = 30 };

double kernel(long iterations) {
  double sum = 0;
  for (int nap = 0; nap < naps; ++nap) {
    sum = add_chain(sum, iterations / naps);
    usleep(10000);
  }
  return sum;
}
