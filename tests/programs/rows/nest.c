// Three nested loops. An iteration is one product of 64 x 64 matrices: 2 * 64^3 FLOPs.
#include "program.h"

enum { n = 64 };

SEPARATE void multiply(double (*restrict c)[n], double (*restrict a)[n], double (*restrict b)[n]) {
  for (int i = 0; i < n; ++i) {  // the outermost loop
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

double kernel(long iterations) {
  static double a[n][n] = {{0.1}};
  static double b[n][n] = {{0.3}};
  static double c[n][n];
  for (long i = 0; i < iterations; ++i) multiply(c, a, b);
  return c[0][0];
}
