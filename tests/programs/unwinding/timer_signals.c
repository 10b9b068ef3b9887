// A timer interrupts the loop anywhere, inserted code included. An iteration does 1 FLOP.
#include <signal.h>
#include <sys/time.h>

#include "program.h"

static volatile sig_atomic_t received;

static void note(int signal_number) { received = signal_number; }

double kernel(long iterations) {
  const struct itimerval every_millisecond = {{0, 1000}, {0, 1000}};
  signal(SIGALRM, note);
  require(setitimer(ITIMER_REAL, &every_millisecond, NULL) == 0, "setitimer");
  const double sum = add_chain(0, iterations);
  mix(received);
  return sum;
}
