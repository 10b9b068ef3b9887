// An iteration touches a new page, so nearly all of the time is the kernel's.
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

enum { pages = 1000 };

double kernel(long iterations) {
  const long page_bytes = sysconf(_SC_PAGESIZE);
  char* memory = mmap(NULL, pages * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
  for (long round = 0; round < iterations / pages; ++round) {
    for (long page = 0; page < pages; ++page) memory[page * page_bytes] = 1;
    madvise(memory, pages * page_bytes, MADV_DONTNEED);
  }
  return 0;
}
