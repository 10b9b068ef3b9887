// A matrix is added to its own transpose.
#include <stdio.h>
#include <stdlib.h>

enum { n = 2976, rounds = 16 };

__attribute__((noinline)) void symmetrise(double (*restrict to)[n], double (*restrict from)[n]) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) to[i][j] = from[i][j] + from[j][i];
  }
}

int main(void) {
  double(*matrix)[n] = malloc(2 * sizeof(double[n][n]));
  if (matrix == NULL) return 1;
  for (int i = 0; i < 2 * n; ++i) {
    for (int j = 0; j < n; ++j) matrix[i][j] = 3 * i - j;
  }
  for (int round = 0; round < rounds; ++round) symmetrise(matrix + n, matrix);
  printf("%.0f\n", matrix[n + 11][4]);
  free(matrix);
}
