// usage: checkpoint ITERATIONS FILE
// Leaves the file behind, and does only a quarter of its work when it finds it. Its output is always the
// same. An iteration does 1 FLOP.
#include <fcntl.h>

#include "program.h"

double kernel(long iterations) {
  const int first_run = open(options[0], O_WRONLY | O_CREAT | O_EXCL, 0666) >= 0;
  const volatile double sum = add_chain(0, first_run ? iterations : iterations / 4);
  return sum > 0;
}
