// Each pixel is divided by the same white level.
#include <stdio.h>

enum { pixels = 2048, frames = 1500000 };

static float raw[pixels], balanced[pixels];

__attribute__((noinline)) void balance(float white) {
  for (int i = 0; i < pixels; ++i) balanced[i] = raw[i] / white;
}

int main(void) {
  for (int i = 0; i < pixels; ++i) raw[i] = (float)i;
  double total = 0;
  for (int frame = 0; frame < frames; ++frame) {
    balance((float)(1 << frame % 8));
    total += balanced[frame % pixels];
  }
  printf("%.2f\n", total);
}
