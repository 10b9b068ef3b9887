#pragma once

#include <sys/types.h>

#include <set>

namespace rafter::profile {

// Begins to trace every thread of the process, without stopping any. Rafter's own child is to die with it.
// Throws UserError where that is forbidden.
std::set<pid_t> seize_threads(pid_t process, bool is_own_child);

}  // namespace rafter::profile
