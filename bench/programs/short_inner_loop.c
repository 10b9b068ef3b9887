// Sums the rows of a sparse matrix that has 3 values in each, so the inner loop is over as soon as it starts.
#include "program.h"

enum { rows = 512, row_length = 3 };

SEPARATE void sum_rows(double* restrict sums, const int* starts, const double* values) {
  for (int row = 0; row < rows; ++row) {
    double sum = sums[row];
    for (int i = starts[row]; i < starts[row + 1]; ++i) sum += 0.3 * values[i];
    sums[row] = sum;
  }
}

double kernel(long iterations) {
  static double values[rows * row_length] = {0.1};
  static int starts[rows + 1];
  static double sums[rows];
  for (int row = 0; row <= rows; ++row) starts[row] = row * row_length;
  for (long sweep = 0; sweep < iterations; ++sweep) sum_rows(sums, starts, values);
  return sums[0];
}
