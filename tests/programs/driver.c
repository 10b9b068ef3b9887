// usage: PROGRAM ITERATIONS [OPTION...]
// With "-" for ITERATIONS, their number is the sum of the numbers on standard input.
//
// The result goes to standard output and is added to the file $RESULTS, which is how a test sees the
// result of a run whose output Rafter hides.
#include <string.h>

#include "program.h"

char** options;
static unsigned long result;

void mix(long value) { result = result * 31 + (unsigned long)value; }

static long sum_of_input(void) {
  long sum = 0;
  for (long number; scanf("%ld", &number) == 1;) sum += number;
  return sum;
}

int main(int argc, char** argv) {
  require(argc >= 2, "usage: PROGRAM ITERATIONS [OPTION...]");
  options = argv + 2;
  const double value = kernel(strcmp(argv[1], "-") == 0 ? sum_of_input() : atol(argv[1]));
  long bits;
  memcpy(&bits, &value, sizeof bits);
  mix(bits);

  printf("result %016lx\n", result);
  const char* path = getenv("RESULTS");
  if (path) {
    FILE* results = fopen(path, "a");
    require(results && fprintf(results, "%016lx\n", result) > 0 && fclose(results) == 0, path);
  }
  return 0;
}
