// The nodes are renumbered in the order of their visits.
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
  for (int i = 0; i < nodes; ++i) order[i] = i;
  for (int step = 0; step < steps; ++step) load_nodes(force, order);
  printf("%.1f\n", force[12345]);
  free(force);
}
