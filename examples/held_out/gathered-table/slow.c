// A large table is read through indices in no order.
#include <stdio.h>
#include <stdlib.h>

enum { n = 1 << 23, passes = 12 };

__attribute__((noinline)) long sum_chosen(const long* table, const unsigned* chosen) {
  long sum = 0;
  for (int i = 0; i < n; ++i) sum += table[chosen[i]];
  return sum;
}

int main(void) {
  long* table = malloc(n * (sizeof(long) + sizeof(unsigned)));
  if (table == NULL) return 1;
  unsigned* chosen = (unsigned*)(table + n);
  for (unsigned i = 0; i < n; ++i) {
    table[i] = i % 11;
    chosen[i] = (i * (2 * i + 1) * 40503u) % n;
  }
  long sum = 0;
  for (int pass = 0; pass < passes; ++pass) {
    table[0] = pass;
    sum += sum_chosen(table, chosen);
  }
  printf("%ld\n", sum);
  free(table);
}
