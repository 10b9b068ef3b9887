// Spends its time in code that it wrote itself, which belongs to no file and cannot be counted.
#include <string.h>
#include <sys/mman.h>

#include "program.h"

double kernel(long iterations) {
  // 1: addsd xmm0, xmm1; dec rdi; jnz 1b; ret
  static const unsigned char code[] = {0xf2, 0x0f, 0x58, 0xc1, 0x48, 0xff, 0xcf, 0x75, 0xf7, 0xc3};
  void* page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(page != MAP_FAILED, "mmap");
  memcpy(page, code, sizeof code);
  require(mprotect(page, sizeof code, PROT_READ | PROT_EXEC) == 0, "mprotect");
  double (*generated)(long, double, double) = page;
  return generated(iterations, 0, 0.1);
}
