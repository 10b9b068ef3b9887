// An iteration allocates and frees 16 blocks, more than glibc caches for a thread. Its allocator then
// branches over a lock prefix, into the middle of an instruction.
#include "program.h"

enum { blocks = 16 };

double kernel(long iterations) {
  void* volatile held[blocks];
  for (long i = 0; i < iterations; ++i) {
    for (int block = 0; block < blocks; ++block) held[block] = malloc(32);
    for (int block = 0; block < blocks; ++block) free(held[block]);
  }
  return 0;
}
