// Each step takes a fresh scratch buffer of 48 MB from the system.
#include <stdio.h>
#include <stdlib.h>

enum { n = 6000000, steps = 30 };

__attribute__((noinline)) void fill(double* scratch, int step) {
  for (int i = 0; i < n; ++i) scratch[i] = 0.5 * i + step;
}

int main(void) {
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    double* scratch = malloc(n * sizeof *scratch);
    if (scratch == NULL) return 1;
    fill(scratch, step);
    sum += scratch[n / 2 + step];
    free(scratch);
  }
  printf("%.1f\n", sum);
}
