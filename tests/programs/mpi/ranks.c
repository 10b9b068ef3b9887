// Each rank does one FLOP per iteration and then meets the others, twice over. Options change one thing:
//   imbalance   rank r does r + 1 times the work
//   segv        rank 1 dies between the two rounds, of SIGSEGV
//   abort       it calls MPI_Abort there
//   exit        it ends there with status 0, as a Fortran STOP does
//   hang FILE   it writes the id of its parent process to FILE there, and never goes on
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "program.h"

static int has_option(const char* name) { return options[0] && strcmp(options[0], name) == 0; }

SEPARATE static double sweep(double sum, long count) { return add_chain(sum, count); }

static void misbehave(void) {
  if (has_option("segv")) raise(SIGSEGV);
  if (has_option("abort")) MPI_Abort(MPI_COMM_WORLD, 7);
  if (has_option("exit")) exit(0);
  if (has_option("hang")) {
    FILE* file = fopen(options[1], "w");
    require(file && fprintf(file, "%d\n", getppid()) > 0 && fclose(file) == 0, options[1]);
    for (;;) pause();
  }
}

double kernel(long iterations) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  double sum = 0;
  for (int round = 0; round < 2; ++round) {
    if (round == 1 && rank == 1) misbehave();
    sum = sweep(sum, iterations * (has_option("imbalance") ? rank + 1 : 1));
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return sum;
}
