// The program spends much of its time in a handler that has interrupted a loop full of calls, so the loop's
// code changes while the handler has yet to return into it. An iteration does 4 FLOPs.
#include <poll.h>
#include <signal.h>
#include <sys/time.h>

#include "program.h"

static void dawdle(int signal_number) { poll(NULL, 0, signal_number == SIGALRM); }

SEPARATE double shift(double x) { return x + 0.1; }

double kernel(long iterations) {
  const struct itimerval often = {{0, 3000}, {0, 3000}};
  signal(SIGALRM, dawdle);
  require(setitimer(ITIMER_REAL, &often, NULL) == 0, "setitimer");
  double sum = 0;
  for (long i = 0; i < iterations; ++i) sum = shift(shift(shift(shift(sum))));
  signal(SIGALRM, SIG_IGN);
  return sum;
}
