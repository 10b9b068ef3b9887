// usage: server ITERATIONS FILE
// Writes its process id to FILE, and computes on two threads until that file is gone. It checks each result,
// and at the end prints whether its code and its mappings are as they were, and the signals that it got.
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "program.h"

extern const char __executable_start[], etext[];  // NOLINT(readability-identifier-naming): the linker's

static volatile sig_atomic_t received[NSIG];

static void note(int signal_number) { ++received[signal_number]; }

static void* take_by_waiting(void* signals) {
  for (int number; (number = sigwaitinfo(signals, NULL)) > 0;) note(number);
  return NULL;
}

static void* take_by_reading(void* signals) {
  const int file = signalfd(-1, signals, 0);
  struct signalfd_siginfo taken;
  while (read(file, &taken, sizeof taken) == sizeof taken) note((int)taken.ssi_signo);
  return NULL;
}

// Call before any other thread starts, so that all of them block the two signals.
static void take_two_signals_without_handlers(void) {
  static sigset_t signals[2];
  for (int i = 0; i < 2; ++i) {
    sigaddset(&signals[i], SIGRTMIN + 1 + i);
    sigprocmask(SIG_BLOCK, &signals[i], NULL);
  }
  pthread_t taker;
  require(pthread_create(&taker, NULL, take_by_waiting, &signals[0]) == 0 &&
              pthread_create(&taker, NULL, take_by_reading, &signals[1]) == 0,
          "takers");
}

SEPARATE double shift(double x) { return x + 0.1; }

SEPARATE double serve(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) sum = shift(sum);
  return sum;
}

static void* serve_until_told(void* iterations) {
  const double first = serve(*(long*)iterations);
  while (access(options[0], F_OK) == 0) require(serve(*(long*)iterations) == first, "a result has changed");
  return NULL;
}

static unsigned long code_checksum(void) {
  unsigned long sum = 0;
  for (const volatile char* byte = __executable_start; byte != etext; ++byte)
    sum = sum * 31 + (unsigned char)*byte;
  return sum;
}

static int executable_and_shared_mappings(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  require(maps != NULL, "maps");
  int count = 0;
  for (char line[4400]; fgets(line, sizeof line, maps);)
    count += strstr(line, " r-xp ") || strstr(line, " rw-s ");
  fclose(maps);
  return count;
}

double kernel(long iterations) {
  // Where the system lets only ancestors trace a process.
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  const int counted[] = {SIGUSR1, SIGXCPU, SIGRTMIN};
  for (int i = 0; i < 3; ++i) signal(counted[i], note);
  take_two_signals_without_handlers();
  const unsigned long checksum = code_checksum();
  const int mappings = executable_and_shared_mappings();

  FILE* file = fopen(options[0], "w");
  pthread_t other;
  require(file && pthread_create(&other, NULL, serve_until_told, &iterations) == 0, "start");
  require(fprintf(file, "%d\n", getpid()) > 0 && fclose(file) == 0, options[0]);
  alarm(240);  // in case the test dies first
  serve_until_told(&iterations);
  pthread_join(other, NULL);
  printf("code %s\n", code_checksum() == checksum ? "intact" : "changed");
  printf("mappings %s\n", executable_and_shared_mappings() == mappings ? "intact" : "changed");
  printf("signals %d %d %d\n", received[counted[0]], received[counted[1]], received[counted[2]]);
  printf("taken %d %d\n", received[SIGRTMIN + 1], received[SIGRTMIN + 2]);
  return 0;
}
