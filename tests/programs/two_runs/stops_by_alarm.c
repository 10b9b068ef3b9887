// Computes until an alarm, set for as many milliseconds as it is given iterations. Its output is always
// the same.
#include <signal.h>
#include <sys/time.h>

#include "program.h"

static volatile sig_atomic_t rang;

static void ring(int signal_number) { rang = signal_number; }

double kernel(long iterations) {
  const struct itimerval alarm = {.it_value = {iterations / 1000, iterations % 1000 * 1000}};
  signal(SIGALRM, ring);
  require(setitimer(ITIMER_REAL, &alarm, NULL) == 0, "setitimer");
  volatile double sum = 0;
  while (!rang) sum = add_chain(sum, 10000);
  return 0;
}
