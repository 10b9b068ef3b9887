// An iteration copies 1 MiB in a parallel region that the compiler reduces to a jump to memcpy.
#include <string.h>

#include "program.h"

enum { bytes = 1 << 20 };

char source[bytes], target[bytes];

double kernel(long iterations) {
  source[1] = 1;
  for (long i = 0; i < iterations; ++i) {
#pragma omp parallel num_threads(1)
    memcpy(target, source, bytes);
  }
  return target[1];
}
