// Density is found in one pass over the cells, and pressure in another.
#include <stdio.h>

enum { cells = 4000000, steps = 100 };

static double density[cells], heat[cells], pressure[cells];

__attribute__((noinline)) void advance(void) {
  for (int i = 0; i < cells; ++i) density[i] += 0.001 * heat[i];
  for (int i = 0; i < cells; ++i) pressure[i] += density[i] * heat[i];
}

int main(void) {
  for (int i = 0; i < cells; ++i) heat[i] = 280 + i % 20;
  for (int step = 0; step < steps; ++step) advance();
  printf("%.1f\n", pressure[42]);
}
