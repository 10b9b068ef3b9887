// Of the two rates of a reaction, only one is found by all threads.
#include <stdio.h>

enum { cells = 30000, steps = 12000 };

static double heat[cells], forward[cells], backward[cells];

__attribute__((noinline)) void find_forward(void) {
#pragma omp parallel for
  for (int i = 0; i < cells; ++i) forward[i] = heat[i] / (1 + heat[i] / (2 + heat[i]));
}

__attribute__((noinline)) void find_backward(void) {
  for (int i = 0; i < cells; ++i) backward[i] = forward[i] / (3 + heat[i] / (4 + heat[i] / (5 + heat[i])));
}

int main(void) {
  for (int step = 0; step < steps; ++step) {
    heat[step] = step;
    find_forward();
    find_backward();
  }
  printf("%.6f\n", backward[99]);
}
