// All of the work is in a library that the loader maps at the start.
#include "program.h"

double library_sum(double sum, long iterations);

double kernel(long iterations) { return library_sum(0, iterations); }
