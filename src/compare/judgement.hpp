#pragma once

#include "compare/gate.hpp"

namespace rafter::compare {

// Holds two rows to a rule, by their own figures and the ranges of those. It fails only if all of the range
// is over the limit, and passes only if none of it is over twice the limit.
Check judge(const Loop& before, const Loop& after, const Rule& rule);

}  // namespace rafter::compare
