// Raises the exceptions that its argument names, and prints results and flags for comparing with a plain run.
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL static __attribute__((noipa))

enum { size = 4096 };
static double x[size], y[size], z[size];
static volatile double zero = 0, one = 1, sink;

KERNEL void divide(void) {
  for (int i = 0; i < size; i++) z[i] = x[i] / y[i];  // quotient
}

KERNEL void square(void) {
  for (int i = 0; i < size; i++) z[i] = x[i] * x[i] + y[i];  // square
}

KERNEL void decay(int steps) {
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < size; i++) y[i] = y[i] * 0.999;  // decay line
  }
}

KERNEL void halve(int count) {
  for (int i = 0; i < count; i++) z[i] = x[i] * 0.5;  // halve
}

static void three_errors(void) {
  x[13] = 3;
  y[13] = 0;
  x[70] = y[70] = 0;
  divide();  // call of divide
  x[5] = 1e200;
  square();
}

static void* in_thread(void* unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  sink = one / zero;  // in thread
  return unused;
}

static void on_trap(int number, siginfo_t* signal, void* context) {
  _exit(context != NULL && number == SIGFPE && signal->si_code == FPE_FLTDIV ? 42 : 43);
}

static void family(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    sink = zero / zero;  // in child  // NOLINT(misc-redundant-expression)
    _exit(0);
  }
  wait(NULL);
}

// One that restores its control word does so just after the traps were taken out of it.
static void leave_orphan(int restores) {
  femode_t saved = {0};
  fegetmode(&saved);
  if (fork() != 0) return;
  for (femode_t now = saved; restores && memcmp(&now, &saved, sizeof now) == 0;) fegetmode(&now);
  if (restores) fesetmode(&saved);
  usleep(300000);
  printf("the orphan has %g\n", one / zero);
  exit(0);
}

int main(int count, char** words) {
  const char* what = words[count - 1];
  for (int i = 0; i < size; i++) x[i] = y[i] = 2;
  if (strcmp(what, "errors") == 0) three_errors();
  if (strcmp(what, "family") == 0) family();
  if (strcmp(what, "library") == 0) sink = log(-one);  // logarithm
  if (strcmp(what, "convert") == 0) sink = (int)(one * 1e30);
  if (strcmp(what, "long-double") == 0) sink = (double)((long double)one / zero);
  if (strcmp(what, "subnormal") == 0) {
    for (int i = 0; i < size; i++) y[i] = 1e-310;
    decay(200);
  }
  for (int round = 0; round < 1000 && strcmp(what, "long-decay") == 0; round++) {
    for (int i = 0; i < size; i++) y[i] = 1e-310;
    decay(200);
  }
  // Halving the least normal number is an underflow without rounding, which raises no flag.
  if (strcmp(what, "subnormal") == 0 || strcmp(what, "exact") == 0) {
    x[3] = 0x1p-1022;
    halve(16);
  }
  if (strcmp(what, "own-trap") == 0) {
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    sink = zero / zero;  // NOLINT(misc-redundant-expression)
    feenableexcept(FE_DIVBYZERO);
    sink = one / zero;
  }
  if (strstr(what, "orphan") != NULL) leave_orphan(strcmp(what, "restoring-orphan") == 0);
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  printf("%#x %a %a %a %a %a %a\n", flags, z[3], z[5], z[13], z[70], y[9], sink);
  return 0;
}
