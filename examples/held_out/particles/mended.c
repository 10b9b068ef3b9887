// The energies have an array of their own.
#include <stdio.h>
#include <stdlib.h>

enum { n = 1200000, passes = 90 };

struct Particle {
  double position[3], velocity[3], force[3], history[6];
};

__attribute__((noinline)) long count_hot(const double* all, double limit) {
  long hot = 0;
  for (int i = 0; i < n; ++i) hot += all[i] > limit;
  return hot;
}

int main(void) {
  double* all = calloc(n, sizeof *all);
  if (all == NULL) return 1;
  for (int i = 0; i < n; ++i) all[i] = i % 100;
  long hot = 0;
  for (int pass = 0; pass < passes; ++pass) hot += count_hot(all, pass);
  printf("%ld\n", hot);
  free(all);
}
