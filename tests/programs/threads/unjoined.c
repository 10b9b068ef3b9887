// A thread does 1 FLOP per iteration, and is still alive when the process exits.
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "program.h"

static sem_t done;
static double sum;

static void* work(void* iterations) {
  sum = add_chain(0, *(long*)iterations);
  sem_post(&done);
  for (;;) pause();
  return NULL;
}

double kernel(long iterations) {
  pthread_t id;
  require(sem_init(&done, 0, 0) == 0 && pthread_create(&id, NULL, work, &iterations) == 0, "thread");
  while (sem_wait(&done) != 0) continue;
  return sum;
}
