// Forks and starts threads all the time, in the middle of hot code.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "program.h"

SEPARATE double work(double sum) { return add_chain(sum, 100000); }

static void* work_on(void* sum) {
  *(double*)sum = work(*(double*)sum);
  return NULL;
}

double kernel(long iterations) {
  double sum = 0;
  for (long i = 0; i < iterations; ++i) {
    // Tasks this brief may get no sample at all, and the code is to be patched.
    for (int extra = 0; i % 10 == 0 && extra < 50; ++extra) sum = work(sum);
    const pid_t child = fork();
    if (child == 0) _exit(work(1) > 10000 ? 7 : 1);
    pthread_t thread;
    require(pthread_create(&thread, NULL, work_on, &sum) == 0 && pthread_join(thread, NULL) == 0, "thread");
    sum = work(sum);
    int status = 0;
    require(waitpid(child, &status, 0) == child, "waitpid");
    mix(status);
  }
  return sum;
}
