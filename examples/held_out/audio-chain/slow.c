// A long signal gets its gain in one pass and is clipped in another.
#include <stdio.h>
#include <stdlib.h>

enum { samples = 16000000, takes = 60 };

__attribute__((noinline)) void amplify(float* signal) {
  for (int i = 0; i < samples; ++i) signal[i] *= 1.01F;
}

__attribute__((noinline)) void clip(float* signal) {
  for (int i = 0; i < samples; ++i) signal[i] = signal[i] < 1 ? signal[i] : 1;
}

int main(void) {
  float* signal = malloc(samples * sizeof *signal);
  if (signal == NULL) return 1;
  for (int i = 0; i < samples; ++i) signal[i] = (float)(i % 200) / 256;
  for (int take = 0; take < takes; ++take) {
    amplify(signal);
    clip(signal);
  }
  printf("%.4f\n", signal[samples - 150]);
  free(signal);
}
