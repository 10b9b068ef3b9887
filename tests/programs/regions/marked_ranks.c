// Each rank does n FLOPs in the region "all". Rank 1 does n more, in the region "one".
#include <mpi.h>
#include <rafter/regions.h>

#include "program.h"

SEPARATE static double extra(double sum, long count) {
  RAFTER_REGION("one");
  for (long i = 0; i < count; ++i) sum += 0.2;
  return sum;
}

double kernel(long iterations) {
  int rank = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  rafter_region_begin("all");
  double sum = add_chain(0, iterations);
  rafter_region_end("all");
  rafter_region_declare("all", iterations, 0);
  if (rank == 1) sum = extra(sum, iterations);
  MPI_Finalize();
  return sum;
}
