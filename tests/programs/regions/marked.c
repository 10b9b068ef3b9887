// Regions around chains of additions, each of which declares its true FLOPs. The option chooses the trap.
#include <math.h>
#include <pthread.h>
#include <rafter/regions.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

void end_in_library(const char* name);

SEPARATE static double inner_chain(double sum, long count) {
  for (long i = 0; i < count; ++i) sum += 0.1;
  return sum;
}

SEPARATE static double outer_chain(double sum, long count) {
  for (long i = 0; i < count; ++i) sum += 0.2;
  return sum;
}

static double declared_call(const char* name, double sum, long count) {
  RAFTER_REGION(name);
  rafter_region_declare(name, count, 8.0 * count / 100);
  return inner_chain(sum, count);
}

// "outer" holds 2n FLOPs, n of them in "inner"; as many of inner_chain's again lie outside both.
static double nested(long n) {
  rafter_region_begin("outer");
  double sum = outer_chain(0, n);
  const long start = nanoseconds(CLOCK_MONOTONIC);
  for (int call = 0; call < 10; ++call) sum = declared_call("inner", sum, n / 10);
  printf("inner took %.6f\n", 1e-9 * (nanoseconds(CLOCK_MONOTONIC) - start));
  end_in_library("outer");
  return inner_chain(sum, n);
}

static double recurse(long n, int depth) {
  RAFTER_REGION("recursive");
  return depth == 0 ? inner_chain(0, n) : recurse(n, depth - 1) + 1;
}

static double overlapping(long n) {
  rafter_region_begin("first");
  rafter_region_begin("second");
  rafter_region_end("first");
  const double sum = recurse(n, 99);
  rafter_region_end("second");
  return sum;
}

static void* thread_main(void* count) {
  declared_call("thread", 0, (long)count);
  return NULL;
}

// More threads than have room at once, in turn.
static double in_threads(long n) {
  for (int pair = 0; pair < 750; ++pair) {
    pthread_t threads[2];
    for (int i = 0; i < 2; ++i)
      require(pthread_create(&threads[i], NULL, thread_main, (void*)n) == 0, "thread");
    for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  }
  return 0;
}

static double in_openmp(long n) {
  double sum = 0;
  RAFTER_REGION("team");
#pragma omp parallel num_threads(2) reduction(+ : sum)
  sum += declared_call("each", 0, n) + outer_chain(0, n);
  return sum;
}

static double forking(long n) {
  rafter_region_begin("around");
  const pid_t child = fork();
  const double sum = declared_call("both", 0, n);
  rafter_region_end("around");
  if (child == 0) _exit(0);
  waitpid(child, NULL, 0);
  return sum;
}

static double crashing(long n) {
  const double sum = declared_call("done", 0, n);
  rafter_region_begin("done");
  rafter_region_declare("done", 1e15, 0);
  raise(SIGKILL);
  return sum;
}

static double faulty(long n) {
  char name[5000] = {0};
  rafter_region_end("stray");
  rafter_region_begin(NULL);
  rafter_region_declare("misspelt", 1, 1);
  rafter_region_declare("bad", NAN, -1);
  declared_call("<b>\033[31m{}\n\xff", 0, n);
  declared_call(memset(name, 'x', sizeof name - 1), 0, n);
  for (int i = 0; i < 80; ++i) {
    snprintf(name, sizeof name, "level %d", i < 40 ? i : 79 - i);
    i < 40 ? rafter_region_begin(name) : rafter_region_end(name);
  }
  for (int i = 0; i < 3000; ++i) {
    snprintf(name, sizeof name, "name %d", i);
    declared_call(name, 0, 1);
  }
  return 0;
}

// Calls far too frequent for Rafter to see each one.
static double brief(long n) {
  double sum = 0;
  for (long call = 0; call < n / 500; ++call) sum = outer_chain(declared_call("brief", sum, 500), 500);
  return sum;
}

double kernel(long iterations) {
  const struct {
    const char* name;
    double (*run)(long);
  } traps[] = {{"nested", nested}, {"overlap", overlapping}, {"threads", in_threads}, {"openmp", in_openmp},
               {"fork", forking},  {"crash", crashing},      {"faults", faulty},      {"brief", brief}};
  for (size_t i = 0; options[0] && i < sizeof traps / sizeof *traps; ++i) {
    if (strcmp(options[0], traps[i].name) == 0) return traps[i].run(iterations);
  }
  require(0, "option");
  return 0;
}
