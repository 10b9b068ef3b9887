// What a row is called, and what calls it.
#pragma once

#include <span>

#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// With its id, kind, place and module.
Loop name_row(const Row& row);

// `stacks` are those that are charged to the row.
void add_callers_and_callees(const TimedCode& code, const Row& row, std::span<const size_t> stacks,
                             std::span<const Charge> charges, Loop& loop);

}  // namespace rafter::profile
