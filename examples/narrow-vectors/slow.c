// A mixer of five channels, built for any x86-64 processor, and so with vectors of 128 bits.
#include <stdio.h>

enum { samples = 1024, passes = 1500000 };
static _Alignas(64) float channels[5][samples + 16], mixed[samples];

__attribute__((noinline)) void mix(float gain) {
  for (int i = 0; i < samples; ++i) {
    const float sum = 0.1F * channels[0][i] + 0.2F * channels[1][i] + 0.3F * channels[2][i] +
                      0.25F * channels[3][i] + 0.15F * channels[4][i];
    mixed[i] = gain * sum * (1 - 0.125F * sum * sum);
  }
}

int main(void) {
  for (int channel = 0; channel < 5; ++channel) {
    for (int i = 0; i < samples; ++i) channels[channel][i] = (float)((i + channel) % 9) / 8;
  }
  double total = 0;
  for (int pass = 0; pass < passes; ++pass) {
    mix((float)(pass % 4));
    total += mixed[pass % samples];
  }
  printf("%.4g\n", total);
}
