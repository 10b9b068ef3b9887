// Mended: the same source, built with -ffast-math, so that it calls glibc's vector log.
#include "slow.c"  // NOLINT(bugprone-suspicious-include)
