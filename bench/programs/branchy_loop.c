// A loop of many small blocks. The core predicts its branches, so no stall hides the cost of counting them.
#include "program.h"

enum { length = 1024 };

SEPARATE void adjust(double* values, const unsigned char* flags) {
  for (int i = 0; i < length; ++i) {
    double value = values[i];
    if (flags[i] & 1) value += 0.1;
    if (flags[i] & 2) value *= 0.9;
    if (flags[i] & 4) value = 0.3 - value;
    values[i] = value + 0.2;
  }
}

double kernel(long iterations) {
  static double values[length];
  static unsigned char flags[length];
  for (int i = 0; i < length; ++i) flags[i] = (unsigned char)i;
  for (long sweep = 0; sweep < iterations; ++sweep) adjust(values, flags);
  return values[length - 1];
}
