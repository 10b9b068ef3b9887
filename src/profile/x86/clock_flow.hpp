#pragma once

#include <set>

#include "profile/isa.hpp"

namespace rafter::profile::x86 {

// The blocks that end in a branch on a value derived from a clock, found by following registers and
// variables.
std::set<int> blocks_that_branch_on_time(const Function& function, const isa::FunctionAt& function_at);

}  // namespace rafter::profile::x86
