// Two kernels, inlined into one time-step loop. Per iteration and element, `relax` does 3 FLOPs and
// `reflect` 1.
#include "program.h"

enum { length = 1024 };

INLINED void relax(double* restrict next, const double* restrict field) {
  for (long i = 0; i < length; ++i) next[i] = (field[i] + 0.1) * 0.3 + 0.2;  // the relaxation
}

INLINED void reflect(double* restrict field, const double* restrict next) {
  for (long i = 0; i < length; ++i) field[i] = next[i] - field[i];  // the reflection
}

double kernel(long iterations) {
  static double field[length];
  static double next[length];
  for (long step = 0; step < iterations; ++step) {
    relax(next, field);
    __asm__ volatile("" : : "r"(field), "r"(next) : "memory");  // or the compiler may fuse the two
    reflect(field, next);
  }
  return field[length - 1];
}
