// Children that borrow the parent's memory, by vfork and by system. An iteration does 3 FLOPs.
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  volatile double sum = add_chain(0, iterations);
  if (vfork() == 0) {  // NOLINT(bugprone-unsafe-functions): it is the point
    execlp("sh", "sh", "-c", "exit 3", NULL);
    _exit(1);
  }
  int status = 0;
  wait(&status);
  mix(status);
  sum = add_chain(sum, iterations);
  mix(system("exit 4"));
  return add_chain(sum, iterations);
}
