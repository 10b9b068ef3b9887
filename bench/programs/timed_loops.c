// usage: timed_loops MILLIONS_OF_FLOPS LOOP...
// Loops of each kind that is hard to count without changing its speed. Each does about that many FLOPs and
// prints "timer NAME SECONDS FLOPS", where NAME is the function that holds it and SECONDS its CPU time.
#include <string.h>

#include "program.h"

enum { length = 1024, row_length = 3 };

static double a[length * row_length], b[length], c[length];

SEPARATE void triad(double* restrict to, const double* left, const double* right) {
  for (int i = 0; i < length; ++i) to[i] = left[i] + 0.3 * right[i];
}

// The inner loop is over as soon as it starts.
SEPARATE void short_inner(double* restrict sums, const int* starts, const double* values) {
  for (int row = 0; row < length; ++row) {
    double sum = sums[row];
    for (int i = starts[row]; i < starts[row + 1]; ++i) sum += 0.3 * values[i];
    sums[row] = sum;
  }
}

// Two and a half FLOPs an element, by its flags. The core predicts them, so no stall hides the counters.
SEPARATE void branchy(double* values, const unsigned char* flags) {
  for (int i = 0; i < length; ++i) {
    double value = values[i];
    if (flags[i] & 1) value += 0.1;
    if (flags[i] & 2) value *= 0.9;
    if (flags[i] & 4) value = 0.3 - value;
    values[i] = value + 0.2;
  }
}

SEPARATE double scale_and_shift(double x) { return 0.5 * x + 0.1; }

SEPARATE void calls(double* values) {
  for (int i = 0; i < length; ++i) values[i] = scale_and_shift(values[i]);
}

// It is entered once, so only its index can tell how far it is.
SEPARATE void one_long_loop(double* values, long count) {
  for (long i = 0; i < count; ++i) values[i % length] = scale_and_shift(values[i % length]);
}

// Too brief for a probe of its own.
SEPARATE double small_dot(const double* left, const double* right, int count) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += left[i] * right[i];
  return sum;
}

// Each call does less than the last.
SEPARATE void triangular(double* restrict to, const double* from, long rows) {
  for (long row = 0; row < rows; ++row) {
    for (long i = 0; i < row; ++i) to[i] += 0.3 * from[i];
  }
}

static long run_triangular(long flops) {
  long done = 0;
  for (long rows = length; rows > 0; --rows) {
    for (long call = 0; call <= flops * 3 / length / length / length; ++call) {
      triangular(b, c, rows);
      done += rows * (rows - 1);
    }
  }
  return done;
}

static long run(const char* name, long flops) {
  static int starts[length + 1];
  static unsigned char flags[length];
  for (int i = 0; i <= length; ++i) starts[i] = i * row_length;
  for (int i = 0; i < length; ++i) flags[i] = (unsigned char)i;

  long done = 0;
  if (strcmp(name, "triad") == 0) {
    for (; done < flops; done += 2 * length) triad(a, b, c);
  } else if (strcmp(name, "short_inner") == 0) {
    for (; done < flops; done += 2 * row_length * length) short_inner(b, starts, a);
  } else if (strcmp(name, "branchy") == 0) {
    for (; done < flops; done += 5 * length / 2) branchy(b, flags);
  } else if (strcmp(name, "calls") == 0) {
    for (; done < flops; done += 2 * length) calls(b);
  } else if (strcmp(name, "one_long_loop") == 0) {
    one_long_loop(b, flops / 2);
    done = flops / 2 * 2;
  } else if (strcmp(name, "small_dot") == 0) {
    for (; done < flops; done += 2 * 16) a[done / 32 % length] = small_dot(b, c, 16);
  } else if (strcmp(name, "triangular") == 0) {
    done = run_triangular(flops);
  }
  return done;
}

double kernel(long iterations) {
  for (char** name = options; *name; ++name) {
    const long start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    const long flops = run(*name, iterations * 1000000);
    printf("timer %s %.6f %ld\n", *name, 1e-9 * (double)(nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start),
           flops);
  }
  return a[0] + b[0];
}
