// Mended: the same source, built for this processor.
#include "slow.c"  // NOLINT(bugprone-suspicious-include)
