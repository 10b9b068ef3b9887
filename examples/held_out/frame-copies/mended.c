// One buffer serves all frames.
#include <stdio.h>
#include <stdlib.h>

enum { pixels = 12000000, frames = 36 };

__attribute__((noinline)) void brighten(float* restrict to, const float* restrict from, float gain) {
  for (int i = 0; i < pixels; ++i) to[i] = gain * from[i];
}

int main(void) {
  static float original[pixels];
  for (int i = 0; i < pixels; ++i) original[i] = (float)(i % 256);
  double total = 0;
  float* copy = malloc(sizeof original);
  if (copy == NULL) return 1;
  for (int frame = 0; frame < frames; ++frame) {
    brighten(copy, original, (float)frame);
    total += copy[1000 + frame];
  }
  free(copy);
  printf("%.0f\n", total);
}
