// A loop that computes in L1, one that streams from DRAM, and one that the option makes long or brief.
// Macros plant a regression in one quantity each, or rebuild the same work under other lines and addresses.
#include "program.h"

#ifdef MOVED
#line 700 "moved.c"
#endif

#ifndef DEGREE
#define DEGREE 10  // 2 FLOPs each
#endif
#ifndef PADDING
#define PADDING 0  // words of 8 bytes, beside a record's 5
#endif

enum { points = 1024, evaluations = 4000, records = 6 << 20 };
static double x[points], y[points];

struct Record {
  double mass;
  double other[4 + PADDING];
};

SEPARATE static void evaluate(double shift) {
  for (int i = 0; i < points; ++i) {
    double sum = shift;
#pragma GCC unroll 16
    for (int power = 0; power < DEGREE; ++power) sum = sum * x[i] + shift;
    y[i] = sum;
  }
}

SEPARATE static double weigh(const struct Record* all) {
  double sum = 0;
  for (long i = 0; i < records; ++i) sum += all[i].mass;
  return sum;
}

SEPARATE static double settle(double sum, long steps) {
  for (long i = 0; i < steps; ++i) sum += 0.1;
  return sum;
}

double kernel(long iterations) {
  struct Record* all = malloc(records * sizeof *all);
  require(all != NULL, "malloc");
  for (long i = 0; i < records; ++i) all[i].mass = 1;
  for (int i = 0; i < points; ++i) x[i] = 0.5;
  double sum = 0;
  for (long step = 0; step < iterations; ++step) {
    for (int i = 0; i < evaluations; ++i) evaluate(0.25);
    sum += y[step % points] + weigh(all);
  }
  free(all);
  return settle(sum, number_option(100));
}
