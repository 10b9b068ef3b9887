// Boltzmann weights, by one call of exp for each.
#include <math.h>
#include <stdio.h>

enum { states = 1024, temperatures = 140000 };
static _Alignas(64) double energy[states], weight[states];

__attribute__((noinline)) void weigh(double beta) {
  for (int i = 0; i < states; ++i) weight[i] = exp(-beta * energy[i]);
}

int main(void) {
  for (int i = 0; i < states; ++i) energy[i] = 0.01 * (i + 1);
  double sum = 0;
  for (int t = 0; t < temperatures; ++t) {
    weigh(1 + 1e-5 * t);
    sum += weight[t % states];
  }
  printf("%.6g\n", sum);
}
