// Half of the work is in a signal handler, on a stack of its own. An iteration does 100000 FLOPs.
#include <signal.h>

#include "program.h"

static volatile double sum;

static void compute(int signal_number) {
  mix(signal_number);
  sum = add_chain(sum, 50000);
}

double kernel(long iterations) {
  static char memory[1 << 17];
  const stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
  const struct sigaction action = {.sa_handler = compute, .sa_flags = SA_ONSTACK};
  require(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0, "sigaction");
  for (long i = 0; i < iterations; ++i) {
    raise(SIGUSR1);
    sum = add_chain(sum, 50000);
  }
  return sum;
}
