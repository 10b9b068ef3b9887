// Interest is added to one field of each account record.
#include <stdio.h>
#include <stdlib.h>

enum { accounts = 4000000, days = 60 };

struct Account {
  double balance;
  char holder[56];
};

__attribute__((noinline)) void add_interest(struct Account* all) {
  for (int i = 0; i < accounts; ++i) all[i].balance = all[i].balance * 1.0001 + 1;
}

int main(void) {
  struct Account* all = calloc(accounts, sizeof *all);
  if (all == NULL) return 1;
  for (int day = 0; day < days; ++day) add_interest(all);
  printf("%.4f\n", all[77].balance);
  free(all);
}
