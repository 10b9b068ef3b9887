// It takes the strip in blocks of columns.
#include <stdio.h>
#include <stdlib.h>

enum { rows = 24, columns = 1600000, passes = 30, block = 10000 };

__attribute__((noinline)) void smooth(float (*restrict to)[columns], float (*restrict from)[columns]) {
  for (int left = 0; left < columns; left += block) {
    for (int y = 2; y < rows - 2; ++y) {
      for (int x = left; x < left + block; ++x)
        to[y][x] = from[y - 2][x] + from[y - 1][x] + from[y][x] + from[y + 1][x] + from[y + 2][x];
    }
  }
}

int main(void) {
  float(*strip)[columns] = malloc(2 * sizeof(float[rows][columns]));
  if (strip == NULL) return 1;
  for (int y = 0; y < 2 * rows; ++y) {
    for (int x = 0; x < columns; ++x) strip[y][x] = (float)(y + x % 8);
  }
  for (int pass = 0; pass < passes; ++pass) smooth(strip + rows, strip);
  printf("%.0f\n", strip[rows + 5][9]);
  free(strip);
}
