// Triads on arrays of LENGTH doubles, each in a region. It prints its GFLOP/s by its own clock.
// usage: timed_regions CALLS LENGTH
#include <rafter/regions.h>

#include "program.h"

// Aligned, so that the builds with and without regions run the same loop at the same place in a line.
__attribute__((aligned(64))) SEPARATE static void triad(double* restrict a, const double* restrict b,
                                                        const double* restrict c, long length) {
  for (long i = 0; i < length; ++i) a[i] = b[i] + 0.5 * c[i];
}

double kernel(long iterations) {
  const long length = number_option(1000);
  double* data = aligned_alloc(4096, (3 * length * sizeof(double) / 4096 + 1) * 4096);
  require(data != NULL, "aligned_alloc");
  for (long i = 0; i < 3 * length; ++i) data[i] = 1;

  const long start = nanoseconds(CLOCK_MONOTONIC);
  for (long call = 0; call < iterations; ++call) {
    rafter_region_begin("triad");
    triad(data, data + length, data + 2 * length, length);
    rafter_region_declare("triad", 2.0 * length, 24.0 * length);
    rafter_region_end("triad");
  }
  printf("gflops %.6f\n", 2.0 * length * iterations / (nanoseconds(CLOCK_MONOTONIC) - start));
  return data[0];
}
