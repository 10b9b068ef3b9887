// usage: regions ITERATIONS REGIONS [turns]
// Parallel regions of two threads alternate with serial work of the same length. With "turns" only one
// thread works at a time. Prints the truth about `parallel_part`: the wall time during which any thread
// was in it, and the threads' processor time there.
#include "program.h"

struct Visit {
  long start_ns;
  long end_ns;
  long processor_ns;
  double sum;
};

SEPARATE double parallel_part(double sum, long length) {
  for (long i = 0; i < length; ++i) sum += 0.1;
  return sum;
}

SEPARATE double serial_part(double sum, long length) {
  for (long i = 0; i < length; ++i) sum += 0.2;
  return sum;
}

static void visit(struct Visit* record, long length) {
  record->start_ns = nanoseconds(CLOCK_MONOTONIC);
  record->processor_ns -= nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  record->sum = parallel_part(record->sum, length);
  record->processor_ns += nanoseconds(CLOCK_THREAD_CPUTIME_ID);
  record->end_ns = nanoseconds(CLOCK_MONOTONIC);
}

static long union_ns(const struct Visit* a, const struct Visit* b) {
  if (a->start_ns > b->start_ns) return union_ns(b, a);
  const long rest_starts_ns = b->start_ns > a->end_ns ? b->start_ns : a->end_ns;
  return a->end_ns - a->start_ns + (b->end_ns > rest_starts_ns ? b->end_ns - rest_starts_ns : 0);
}

double kernel(long iterations) {
  const long regions = number_option(1);
  const int together = options[1] == NULL;
  const long length = iterations / regions;
  struct Visit visits[2] = {0};
  long wall_ns = 0;
  double sum = 0;
  for (long region = 0; region < regions; ++region) {
#pragma omp parallel for num_threads(2) schedule(static)
    for (int thread = 0; thread < 2; ++thread) {
      if (together) {  // NOLINT(bugprone-branch-clone): the pragma is the difference
        visit(&visits[thread], length);
      } else {
#pragma omp critical
        visit(&visits[thread], length);
      }
    }
    wall_ns += union_ns(&visits[0], &visits[1]);
    sum = serial_part(sum, length);
  }
  printf("wall_ns %ld\nprocessor_ns %ld\n", wall_ns, visits[0].processor_ns + visits[1].processor_ns);
  return sum;
}
