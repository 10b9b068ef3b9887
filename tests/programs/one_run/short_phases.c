// A time step of eight loops that each have a hundredth of the time, and so miss the samples of most windows.
// An iteration does 800 FLOPs.
#include "program.h"

enum { length = 100 };

static double cells[length];

#define PHASE(name)                                   \
  SEPARATE void name(void) {                          \
    for (int i = 0; i < length; ++i) cells[i] += 0.1; \
  }
PHASE(first)
PHASE(second)
PHASE(third)
PHASE(fourth)
PHASE(fifth)
PHASE(sixth)
PHASE(seventh)
PHASE(eighth)

double kernel(long iterations) {
  void (*const phases[])(void) = {first, second, third, fourth, fifth, sixth, seventh, eighth};
  unsigned long state = 1;
  for (long step = 0; step < iterations; ++step) {
    for (int phase = 0; phase < 8; ++phase) phases[phase]();
    for (int i = 0; i < 2000; ++i) state = state * 6364136223846793005UL + 1;
  }
  mix((long)state);
  return cells[0];
}
