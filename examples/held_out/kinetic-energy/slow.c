// The energy of many bodies is summed in order.
#include <stdio.h>

enum { n = 1500, steps = 700000 };

static double mass[n], speed[n];

__attribute__((noinline)) double energy(void) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += mass[i] * speed[i] * speed[i];
  return sum;
}

int main(void) {
  for (int i = 0; i < n; ++i) mass[i] = 1 + i % 3;
  double total = 0;
  for (int step = 0; step < steps; ++step) {
    speed[step % n] = step % 5;
    total += energy();
  }
  printf("%.0f\n", total);
}
