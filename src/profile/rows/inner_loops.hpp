#pragma once

#include <span>
#include <vector>

#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// The innermost machine loops that take much of a row's time, longest first. `stacks` are those that are
// charged to the row.
std::vector<InnerLoop> inner_loops_of(TimedCode& code, std::span<const size_t> stacks,
                                      std::span<const Charge> charges);

}  // namespace rafter::profile
