// A field is damped column by column.
#include <stdio.h>

enum { rows = 3000, columns = 2900, steps = 18 };

static double field[rows][columns];

__attribute__((noinline)) void damp_column(int x) {
  for (int y = 0; y < rows; ++y) field[y][x] = 0.75 * field[y][x] + 1;
}

int main(void) {
  for (int step = 0; step < steps; ++step) {
    for (int x = 0; x < columns; ++x) damp_column(x);
  }
  printf("%.6f\n", field[17][23]);
}
