// Two work-shared loops per step, with a barrier after each unless built with -DWAIT=nowait.
// An iteration does 3 FLOPs, whatever the number of threads.
#include "program.h"

#ifndef WAIT
#define WAIT
#endif

enum { steps = 10, parts = 40 };

double kernel(long iterations) {
  static double first[parts];
  static double second[parts];
  const long length = iterations / steps / parts;
#pragma omp parallel
  for (int step = 0; step < steps; ++step) {
#pragma omp for schedule(static) WAIT
    for (int part = 0; part < parts; ++part) first[part] = add_chain(first[part], length);
#pragma omp for schedule(static) WAIT
    for (int part = 0; part < parts; ++part) second[part] = add_chain(second[part], 2 * length);
  }
  for (int part = 0; part < parts; ++part) mix((long)first[part] + (long)second[part]);
  return second[parts - 1];
}
