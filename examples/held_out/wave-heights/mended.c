// Mended: the same source, built with -ffast-math, so that it calls glibc's vector sin.
#include "slow.c"  // NOLINT(bugprone-suspicious-include)
