// A list whose nodes lie in no order.
#include <stdio.h>
#include <stdlib.h>

enum { n = 2000000, walks = 4 };

struct Node {
  struct Node* next;
  double mass, charge, radius;
};

__attribute__((noinline)) double total_mass(const struct Node* node) {
  double sum = 0;
  for (; node != NULL; node = node->next) sum += node->mass;
  return sum;
}

int main(void) {
  struct Node* nodes = malloc(n * sizeof *nodes);
  if (nodes == NULL) return 1;
  long place = 0;
  for (long i = 0; i < n; ++i) {
    const long next = (place * 1234561 + 7) % n;
    nodes[place] = (struct Node){i + 1 < n ? &nodes[next] : NULL, (double)(i % 3), 0, 0};
    place = next;
  }
  double sum = 0;
  for (int walk = 0; walk < walks; ++walk) {
    nodes[0].mass = walk;
    sum += total_mass(nodes);
  }
  printf("%.1f\n", sum);
  free(nodes);
}
