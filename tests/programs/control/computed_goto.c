// A threaded interpreter, whose jumps go to addresses kept as data. An iteration does 4 FLOPs.
#include "program.h"

double kernel(long iterations) {
  void* volatile code[] = {&&add, &&multiply, &&add, &&negate_and_add, &&repeat};
  int next = 0;
  double x = 1;
  goto* code[next++];
add:
  x += 0.1;
  goto* code[next++];
multiply:
  x *= 0.9;
  goto* code[next++];
negate_and_add:
  x = 0.3 - x;
  goto* code[next++];
repeat:
  if (--iterations == 0) return x;
  next = 0;
  goto* code[next++];
}
