// The nodes of a mesh are visited in an order that has nothing to do with their places.
#include <stdio.h>
#include <stdlib.h>

enum { nodes = 1 << 23, steps = 16 };

__attribute__((noinline)) void load_nodes(double* restrict force, const unsigned* restrict order) {
  for (int i = 0; i < nodes; ++i) force[order[i]] += 0.5;
}

int main(void) {
  double* force = calloc(nodes, sizeof *force + sizeof(unsigned));
  if (force == NULL) return 1;
  unsigned* order = (unsigned*)(force + nodes);
  unsigned node = 0;
  for (int i = 0; i < nodes; ++i) order[i] = node = (node * 1664525 + 1013904223) % nodes;
  for (int step = 0; step < steps; ++step) load_nodes(force, order);
  printf("%.1f\n", force[12345]);
  free(force);
}
