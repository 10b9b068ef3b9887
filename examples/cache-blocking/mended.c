// A few rows of b at a time serve all rows of the result, while they are in L2.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 400, n = 2600, tile = 8 };

__attribute__((noinline)) void multiply(double (*restrict c)[n], double (*restrict a)[n],
                                        double (*restrict b)[n]) {
  for (int first = 0; first < n; first += tile) {
    for (int i = 0; i < rows; ++i) {
      for (int k = first; k < first + tile; ++k) {
        for (int j = 0; j < n; ++j) c[i][j] += a[i][k] * b[k][j];
      }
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
