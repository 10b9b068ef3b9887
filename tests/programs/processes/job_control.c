// A child stops itself, and its parent must see it stopped and continue it. An iteration does 2 FLOPs.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

double kernel(long iterations) {
  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child == 0) {
    const double sum = add_chain(0, iterations);
    raise(SIGSTOP);
    return add_chain(sum, iterations);
  }
  int status = 0;
  require(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status), "the child did not stop");
  require(kill(child, SIGCONT) == 0 && waitpid(child, &status, 0) == child, "the child did not continue");
  mix(status);
  return 0;
}
