// Each of many queries scores a whole table that no cache holds.
#include <stdio.h>

enum { entries = 12000000, queries = 200 };

static int table[entries], wanted[queries], matches[queries];

__attribute__((noinline)) void search(void) {
  for (int query = 0; query < queries; ++query) {
    for (int i = 0; i < entries; ++i) matches[query] += table[i] == wanted[query];
  }
}

int main(void) {
  for (int i = 0; i < entries; ++i) table[i] = i % 1000;
  for (int query = 0; query < queries; ++query) wanted[query] = 3 * query;
  search();
  search();
  printf("%d\n", matches[150]);
}
