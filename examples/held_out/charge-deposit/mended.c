// The particles are in the order of their cells.
#include <stdio.h>

enum { cells = 1 << 24, steps = 8 };

static float charge[cells];
static unsigned cell_of[cells];

__attribute__((noinline)) void deposit(void) {
  for (int i = 0; i < cells; ++i) charge[cell_of[i]] += 0.25F;
}

int main(void) {
  for (int i = 0; i < cells; ++i) cell_of[i] = i;
  for (int step = 0; step < steps; ++step) deposit();
  printf("%.2f\n", charge[999]);
}
