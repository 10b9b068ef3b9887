// Mended: the same source, built with -O3.
#include "slow.c"  // NOLINT(bugprone-suspicious-include)
