// It scales a matrix that is stored by rows, column by column.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 3000, columns = 3100, sweeps = 14 };

__attribute__((noinline)) void damp(double (*matrix)[columns], const double* restrict factors, int height) {
  for (int j = 0; j < columns; ++j) {
    if (factors[j] == 1) continue;
    for (int i = 0; i < height; ++i) matrix[i][j] *= factors[j];
  }
}

int main(void) {
  double(*matrix)[columns] = malloc(rows * sizeof *matrix);
  if (matrix == NULL) return 1;
  static double factors[columns];
  for (int j = 0; j < columns; ++j) factors[j] = 1 - 1.0 / (j + 50);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) matrix[i][j] = i + j;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) damp(matrix, factors, rows);
  printf("%.6f\n", matrix[rows - 1][columns - 1]);
  free(matrix);
}
