// One thread does 1 FLOP per iteration while the other waits in epoll_wait, which fails with EINTR if a
// tracer interrupts it. Prints how often it did.
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include "program.h"

static int done;
static double sum;

static void* work(void* iterations) {
  sum = add_chain(0, *(long*)iterations);
  eventfd_write(done, 1);
  return NULL;
}

double kernel(long iterations) {
  done = eventfd(0, 0);
  const int poller = epoll_create1(0);
  struct epoll_event event = {.events = EPOLLIN};
  require(epoll_ctl(poller, EPOLL_CTL_ADD, done, &event) == 0, "epoll");
  pthread_t id;
  require(pthread_create(&id, NULL, work, &iterations) == 0, "thread");
  int interruptions = 0;
  while (epoll_wait(poller, &event, 1, -1) < 0) ++interruptions;
  pthread_join(id, NULL);
  printf("interruptions %d\n", interruptions);
  return sum;
}
