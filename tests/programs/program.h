// What the small programs share. Each defines `kernel`; driver.c holds their main.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

// Returns a value that depends on all of its work, so that a changed bit anywhere shows.
double kernel(long iterations);

// Makes `value` part of the program's result, at no cost in FLOPs.
void mix(long value);

// The words after the number of iterations, ending in NULL.
extern char** options;

#ifdef __cplusplus
}
#endif

// Keeps a function whole and under its own name.
#ifdef __clang__
#define SEPARATE __attribute__((noinline))
#else
#define SEPARATE __attribute__((noipa))
#endif
#define INLINED static inline __attribute__((always_inline))

// Exactly `count` FLOPs. Each waits for the last, so they take 2 to 4 cycles apiece on any core, and no
// compiler may reorder or vectorise them.
INLINED double add_chain(double sum, long count) {
  for (long i = 0; i < count; ++i) sum += 0.1;
  return sum;
}

INLINED long number_option(long fallback) { return options[0] ? atol(options[0]) : fallback; }

INLINED long nanoseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000L + now.tv_nsec;
}

INLINED void require(int succeeded, const char* what) {
  if (succeeded) return;
  perror(what);
  exit(1);
}
