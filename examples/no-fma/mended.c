// Mended: the same source, built with -ffp-contract=fast.
#include "slow.c"  // NOLINT(bugprone-suspicious-include)
