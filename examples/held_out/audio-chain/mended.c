// One pass does both.
#include <stdio.h>
#include <stdlib.h>

enum { samples = 16000000, takes = 60 };

__attribute__((noinline)) void amplify_and_clip(float* signal) {
  for (int i = 0; i < samples; ++i) {
    const float louder = signal[i] * 1.01F;
    signal[i] = louder < 1 ? louder : 1;
  }
}

int main(void) {
  float* signal = malloc(samples * sizeof *signal);
  if (signal == NULL) return 1;
  for (int i = 0; i < samples; ++i) signal[i] = (float)(i % 200) / 256;
  for (int take = 0; take < takes; ++take) {
    amplify_and_clip(signal);
  }
  printf("%.4f\n", signal[samples - 150]);
  free(signal);
}
