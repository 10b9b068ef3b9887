// Each step allocates its scratch array anew, and the C library gives one this large back to the kernel.
#include <stdio.h>
#include <stdlib.h>

enum { n = 5000000, steps = 40 };

__attribute__((noinline)) void fill(double* scratch, int step) {
  for (int i = 0; i < n; ++i) scratch[i] = 0.5 * i + step;
}

int main(void) {
  double sum = 0;
  for (int step = 0; step < steps; ++step) {
    double* scratch = aligned_alloc(64, n * sizeof *scratch);
    if (scratch == NULL) return 1;
    fill(scratch, step);
    sum += scratch[n / (step + 2)];
    free(scratch);
  }
  printf("%.1f\n", sum);
}
