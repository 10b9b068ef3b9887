// A switch that compiles to a table. Eight iterations do 16 FLOPs.
#include "program.h"

double kernel(long iterations) {
  double x = 1;
  for (long i = 0; i < iterations; ++i) {
    // clang-format off
    switch (i & 7) {
      case 0: x = x + 0.1; break;
      case 1: x = x * 0.9; break;
      case 2: x = 0.3 - x; break;
      case 3: x = x * 0.7 + 0.4; break;
      case 4: x = (x + 0.5) * 0.6; break;
      case 5: x = (0.2 - x) * 0.8; break;
      case 6: x = (x * 0.3 + 0.7) * 0.5 + 0.9; break;
      default: x = (x + 0.8) * 0.4 + 0.6; break;
    }
    // clang-format on
  }
  return x;
}
