// A smoothing step on a grid whose rows are so long that no cache keeps one until the next needs it.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 18, columns = 1500100, sweeps = 22 };

__attribute__((noinline)) void smooth(double (*restrict to)[columns], double (*restrict from)[columns]) {
  for (int i = 1; i < rows - 1; ++i) {
    for (int j = 1; j < columns - 1; ++j)
      to[i][j] = 0.25 * (from[i - 1][j] + from[i][j - 1] + from[i][j + 1] + from[i + 1][j]);
  }
}

int main(void) {
  double(*grid)[columns] = calloc(2 * (size_t)rows, sizeof *grid);
  if (grid == NULL) return 1;
  for (int i = 0; i < 2 * rows; ++i) {
    for (int j = 0; j < columns; ++j) grid[i][j] = (i + j) & 7;
  }
  for (int sweep = 0; sweep < sweeps; ++sweep) smooth(grid + rows, grid);
  printf("%.6f\n", grid[rows + 5][columns / 2]);
  free(grid);
}
