// Built as strict C99. It ends a region that the program began.
#include <rafter/regions.h>

void end_in_library(const char* name) { rafter_region_end(name); }
