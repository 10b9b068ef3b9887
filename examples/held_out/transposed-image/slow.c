// An image is turned over its diagonal, row by row.
#include <stdio.h>
#include <stdlib.h>

enum { n = 4000, turns = 14 };

__attribute__((noinline)) void turn(float (*restrict to)[n], float (*restrict from)[n]) {
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) to[x][y] = from[y][x];
  }
}

int main(void) {
  float(*image)[n] = malloc(2 * sizeof(float[n][n]));
  if (image == NULL) return 1;
  for (int i = 0; i < 2 * n; ++i) {
    for (int j = 0; j < n; ++j) image[i][j] = (float)(i - 2 * j);
  }
  for (int round = 0; round < turns; ++round) turn(image + n, image);
  printf("%.0f\n", image[n + 7][9]);
  free(image);
}
