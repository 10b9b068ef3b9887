// Opens, runs and closes each library that the options name. The next one tends to get the same addresses.
#include <dlfcn.h>

#include "program.h"

double kernel(long iterations) {
  double sum = 0;
  for (char** path = options; *path; ++path) {
    void* library = dlopen(*path, RTLD_NOW);
    require(library != NULL, *path);
    double (*library_sum)(double, long) = dlsym(library, "library_sum");
    sum = library_sum(sum, iterations);
    dlclose(library);
  }
  return sum;
}
