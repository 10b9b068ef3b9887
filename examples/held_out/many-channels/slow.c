// Twelve channels that each begin a page are mixed into one.
#include <stdio.h>

enum { channels = 12, length = 4096, pitch = length, mixes = 60000 };

static _Alignas(4096) float tracks[channels + 1][pitch];

__attribute__((noinline)) void mix_down(void) {
  for (int i = 0; i < length; ++i) {
    float sum = 0;
    for (int channel = 0; channel < channels; ++channel) sum += tracks[channel][i];
    tracks[channels][i] = sum;
  }
}

int main(void) {
  for (int mix = 0; mix < mixes; ++mix) {
    tracks[mix % channels][mix % length] += 1;
    mix_down();
  }
  printf("%.0f\n", tracks[channels][5]);
}
