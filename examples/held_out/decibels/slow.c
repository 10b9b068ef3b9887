// Powers are turned into decibels, with one logarithm at a time.
#include <math.h>
#include <stdio.h>

enum { n = 2000, frames = 70000 };

static double power[n], level[n];

__attribute__((noinline)) void to_decibels(void) {
  for (int i = 0; i < n; ++i) level[i] = 4.342944819 * log(power[i]);
}

int main(void) {
  for (int i = 0; i < n; ++i) power[i] = 2 + i;
  double total = 0;
  for (int frame = 0; frame < frames; ++frame) {
    power[frame % n] += 1;
    to_decibels();
    total += level[frame % n];
  }
  printf("%.0f\n", total);
}
