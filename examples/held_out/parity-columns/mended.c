// Each row is padded by a line.
#include <stdio.h>

enum { rows = 200, columns = 128, pitch = columns + 8, rounds = 30000 };

static unsigned long words[rows][pitch];

__attribute__((noinline)) unsigned long parity_of(int column) {
  unsigned long parity = 0;
  for (int row = 0; row < rows; ++row) parity ^= words[row][column];
  return parity;
}

int main(void) {
  unsigned long total = 0;
  for (int round = 0; round < rounds; ++round) {
    words[round % rows][round % columns] = round;
    for (int column = 0; column < columns; ++column) total += parity_of(column);
  }
  printf("%lu\n", total);
}
