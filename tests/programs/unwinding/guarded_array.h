// An array that ends at a page which faults, and a loop that runs into that page.
#pragma once

#include <signal.h>
#include <sys/mman.h>

#include "program.h"

enum { array_length = 32768, guard_length = 8192 };  // whole pages of any size up to 64 KiB

INLINED void protect_guard(double* array, int protection) {
  require(mprotect(array + array_length, guard_length * sizeof *array, protection) == 0, "mprotect");
}

// NOLINTBEGIN(modernize-use-nullptr): C programs include this too.
// The handler may leave without returning.
INLINED double* guarded_array(void (*handler)(int)) {
  double* array = (double*)mmap(NULL, (array_length + guard_length) * sizeof(double), PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(array != MAP_FAILED, "mmap");
  for (long i = 0; i < array_length; ++i) array[i] = (double)i;
  protect_guard(array, PROT_NONE);
  static struct sigaction action;
  action.sa_handler = handler;
  action.sa_flags = SA_NODEFER;
  require(sigaction(SIGSEGV, &action, NULL) == 0, "sigaction");
  return array;
}

// NOLINTEND(modernize-use-nullptr)

// One FLOP per element. The sum so far is in memory when the fault comes.
INLINED void sum_with_guard(const double* array, volatile double* sum) {
  double so_far = *sum;
  for (long i = 0; i < array_length + guard_length; ++i) {
    so_far += array[i];
    *sum = so_far;
  }
}
