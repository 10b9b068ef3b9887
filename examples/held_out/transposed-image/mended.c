// It goes tile by tile.
#include <stdio.h>
#include <stdlib.h>

enum { n = 4000, turns = 14, tile = 32 };

__attribute__((noinline)) void turn(float (*restrict to)[n], float (*restrict from)[n]) {
  for (int top = 0; top < n; top += tile) {
    for (int left = 0; left < n; left += tile) {
      for (int y = top; y < top + tile; ++y) {
        for (int x = left; x < left + tile; ++x) to[x][y] = from[y][x];
      }
    }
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
