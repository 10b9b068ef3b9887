// One table serves all batches.
#include <stdio.h>
#include <stdlib.h>

enum { slots = 9000000, batches = 50 };

__attribute__((noinline)) void number(int* table, int batch) {
  for (int i = 0; i < slots; ++i) table[i] = i ^ batch;
}

int main(void) {
  long total = 0;
  int* table = malloc(slots * sizeof *table);
  if (table == NULL) return 1;
  for (int batch = 0; batch < batches; ++batch) {
    number(table, batch);
    total += table[1000 * batch];
  }
  free(table);
  printf("%ld\n", total);
}
