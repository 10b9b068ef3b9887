// One thread does 1 FLOP per iteration while others sit in the system calls that a tracer's stop disturbs.
// It ends with status 1 if one fails or comes short, and never ends if their timeouts keep starting anew.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "program.h"

enum { message_bytes = 1 << 20, piece_bytes = 1 << 15, timeout_ms = 150 };

static atomic_int is_done;
static atomic_int timeouts;
static int ends[2];
static char message[message_bytes];

static void* wait_for_events(void* unused) {
  const int poller = epoll_create1(0);
  struct epoll_event event;
  for (; !is_done; ++timeouts) require(epoll_wait(poller, &event, 1, timeout_ms) == 0, "epoll_wait");
  return unused;
}

static void* wait_for_signals(void* unused) {
  sigset_t none;
  sigemptyset(&none);
  const struct timespec timeout = {0, timeout_ms * 1000000L};
  while (!is_done) require(sigtimedwait(&none, NULL, &timeout) < 0 && errno == EAGAIN, "sigtimedwait");
  return unused;
}

static void* send_messages(void* unused) {
  const struct iovec halves[] = {{message, 1000}, {message + 1000, message_bytes - 1000}};
  const int file = memfd_create("message", 0);
  require(write(file, message, message_bytes) == message_bytes, "memfd");
  int conduit[2];
  require(pipe(conduit) == 0 && fcntl(conduit[1], F_SETPIPE_SZ, message_bytes) == message_bytes, "pipe");
  while (!is_done) {
    require(write(conduit[1], message, message_bytes) == message_bytes, "filling the pipe");
    require(splice(conduit[0], NULL, ends[0], NULL, message_bytes, 0) == message_bytes, "splice");
    off_t offset = 0;
    require(sendfile(ends[0], file, &offset, message_bytes) == message_bytes, "sendfile");
    require(write(ends[0], message, message_bytes) == message_bytes, "write");
    require(writev(ends[0], halves, 2) == message_bytes, "writev");
  }
  close(ends[0]);
  return unused;
}

// Slowly, so that both it and the sender are mostly in the middle of a transfer.
static void* receive_messages(void* unused) {
  static char received[message_bytes];
  for (long offset = 0;; offset = (offset + piece_bytes) % message_bytes) {
    const ssize_t bytes = recv(ends[1], received, piece_bytes, MSG_WAITALL);
    if (bytes == 0) return unused;
    require(bytes == piece_bytes && memcmp(received, message + offset, piece_bytes) == 0, "recv");
    require(usleep(2000) == 0, "usleep");
  }
}

static void* read_noise(void* unused) {
  static char noise[4 * message_bytes];
  const int device = open("/dev/urandom", O_RDONLY);
  while (!is_done) require(read(device, noise, sizeof noise) == sizeof noise && usleep(20000) == 0, "read");
  return unused;
}

double kernel(long iterations) {
  for (int i = 0; i < message_bytes; ++i) message[i] = (char)(i % 251);
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
  void* (*const jobs[])(void*) = {wait_for_events, wait_for_signals, send_messages, receive_messages,
                                  read_noise};
  enum { job_count = sizeof jobs / sizeof *jobs };
  pthread_t threads[job_count];
  for (int i = 0; i < job_count; ++i)
    require(pthread_create(&threads[i], NULL, jobs[i], NULL) == 0, "thread");
  const double sum = add_chain(0, iterations);
  while (timeouts < 2) continue;
  is_done = 1;
  for (int i = 0; i < job_count; ++i) pthread_join(threads[i], NULL);
  return sum;
}
