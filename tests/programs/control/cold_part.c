// GCC moves the unlikely branch to `kernel.cold`, which jumps back into the loop. Four iterations do
// 8 FLOPs, half of them there.
#include "program.h"

SEPARATE __attribute__((cold)) void unlikely(void) { __asm__ volatile(""); }

double kernel(long iterations) {
  double x = 1;
  for (long i = 0; i < iterations; ++i) {
    x += 0.1;
    if (i % 4 == 0) {
      unlikely();
      x = (x * 0.3 + 0.7) * 0.5 + 0.9;
    }
  }
  return x;
}
