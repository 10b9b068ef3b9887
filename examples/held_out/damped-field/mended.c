// It goes row by row.
#include <stdio.h>

enum { rows = 3000, columns = 2900, steps = 18 };

static double field[rows][columns];

__attribute__((noinline)) void damp_row(int y) {
  for (int x = 0; x < columns; ++x) field[y][x] = 0.75 * field[y][x] + 1;
}

int main(void) {
  for (int step = 0; step < steps; ++step) {
    for (int y = 0; y < rows; ++y) damp_row(y);
  }
  printf("%.6f\n", field[17][23]);
}
