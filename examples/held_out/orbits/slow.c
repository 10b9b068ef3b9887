// The later orbits are followed for many more steps, and each thread takes one half.
#include <stdio.h>

enum { orbits = 900 };

static double ends[orbits];

__attribute__((noinline)) void follow(void) {
#pragma omp parallel for schedule(static)
  for (int orbit = 0; orbit < orbits; ++orbit) {
    double x = 0.3;
    for (int step = 0; step < 2 * orbit * orbit; ++step) x = 2.9 * x * (1 - x);
    ends[orbit] = x;
  }
}

int main(void) {
  follow();
  printf("%.6f\n", ends[orbits - 1]);
}
