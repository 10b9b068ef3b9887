#pragma once

#include <sys/types.h>

namespace rafter::profile {

// For a thread that is stopped as it leaves a system call: the signal that the call took from its queue, or
// 0.
int signal_taken_by_last_call(pid_t thread);

}  // namespace rafter::profile
