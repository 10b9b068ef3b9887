// A matrix product that reads all of b again for each row of the result.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 400, n = 2600 };

__attribute__((noinline)) void multiply(double (*restrict c)[n], double (*restrict a)[n],
                                        double (*restrict b)[n]) {
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) c[i][j] += a[i][k] * b[k][j];
    }
  }
}

int main(void) {
  double(*b)[n] = aligned_alloc(64, (n + 2 * rows) * sizeof *b);
  if (b == NULL) return 1;
  double(*a)[n] = b + n, (*c)[n] = a + rows;
  for (int i = 0; i < n + 2 * rows; ++i) {
    for (int j = 0; j < n; ++j) b[i][j] = (i + j) & 3;
  }
  multiply(c, a, b);
  printf("%.1f\n", c[rows - 1][n - 1]);
  free(b);
}
