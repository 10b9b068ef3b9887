// Each row is padded by a line.
#include <stdio.h>

enum { rows = 128, columns = 512, pitch = columns + 16, frames = 9000 };

static int image[rows][pitch];

__attribute__((noinline)) int peak_of(int column) {
  int peak = 0;
  for (int row = 0; row < rows; ++row) peak = image[row][column] > peak ? image[row][column] : peak;
  return peak;
}

int main(void) {
  long total = 0;
  for (int frame = 0; frame < frames; ++frame) {
    image[frame % rows][frame % columns] = frame;
    for (int column = 0; column < columns; ++column) total += peak_of(column);
  }
  printf("%ld\n", total);
}
