// Computes, then dies of a segmentation fault.
#include <sys/resource.h>

#include "program.h"

double kernel(long iterations) {
  const struct rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  volatile double* volatile nowhere = NULL;
  *nowhere = add_chain(0, iterations);
  return 0;
}
