// Jacobi sweeps with a region around each phase. See docs/regions.md.
//
//   cc -O3 -g -I include examples/regions/jacobi.c -o jacobi
//   rafter run -- ./jacobi
//   rafter run --region sweep -- ./jacobi
#include <rafter/regions.h>
#include <stdio.h>
#include <stdlib.h>

enum { side = 2000, steps = 150 };

static void sweep(const double* restrict from, double* restrict to) {
  RAFTER_REGION("sweep");
  for (long i = 1; i < side - 1; ++i) {
    for (long j = i * side + 1; j < (i + 1) * side - 1; ++j)
      to[j] = 0.25 * (from[j - 1] + from[j + 1] + from[j - side] + from[j + side]);
  }
  // The bytes that any implementation must move: one load and one store for each point.
  const double points = (side - 2.0) * (side - 2.0);
  rafter_region_declare("sweep", 4 * points, 16 * points);
}

static double residual(const double* a, const double* b) {
  RAFTER_REGION("residual");
  double sum = 0;
  for (long i = 0; i < side * side; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  rafter_region_declare("residual", 3.0 * side * side, 16.0 * side * side);
  return sum;
}

int main(void) {
  double* a = malloc(2 * sizeof(double) * side * side);
  if (!a) return 1;
  double* b = a + side * side;
  for (long i = 0; i < side * side; ++i) a[i] = b[i] = i < side ? 2 : 1;

  double change = 0;
  rafter_region_begin("solve");
  for (int step = 0; step < steps; ++step) {
    sweep(a, b);
    sweep(b, a);
    change += residual(a, b);
  }
  rafter_region_end("solve");
  printf("sum of the residuals: %g\n", change);
  free(a);
  return 0;
}
