// Forks inside a hot function, whose counts so far the child must not repeat. An iteration does 3 FLOPs:
// one before the fork and one on each side of it.
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  double sum = add_chain(0, iterations);
  const pid_t child = fork();
  require(child >= 0, "fork");
  sum = add_chain(sum, iterations);
  int status = 0;
  if (child > 0) waitpid(child, &status, 0);
  mix(status);
  return sum;
}
