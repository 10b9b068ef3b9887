// Threads take rows as they get free.
#include <stdio.h>

enum { n = 60000 };

static unsigned keys[n];

int main(void) {
  for (unsigned i = 0; i < n; ++i) keys[i] = i * 2654435761U;
  long near = 0;
#pragma omp parallel for reduction(+ : near) schedule(dynamic, 64)
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < i; ++j) near += __builtin_popcount(keys[i] ^ keys[j]) < 8;
  }
  printf("%ld\n", near);
}
