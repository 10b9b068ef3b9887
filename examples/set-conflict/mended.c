// Each row is padded by a line, which spreads a column over all sets.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 96, columns = 1024, pitch = columns + 16, sweeps = 5000 };

static _Alignas(64) int table[rows][pitch];

// A selection of rows, which is why it goes down the columns.
__attribute__((noinline)) int count_larger(const int* restrict limits, int height) {
  int count = 0;
  for (int j = 0; j < columns; ++j) {
    if (limits[j] < 0) break;
    for (int i = 0; i < height; ++i) count += table[i][j] > limits[j];
  }
  return count;
}

int main(void) {
  static int limits[columns];
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) table[i][j] = i * j % 101;
  }
  long total = 0;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    limits[sweep % columns] += 1;
    total += count_larger(limits, rows);
  }
  printf("%ld\n", total);
}
