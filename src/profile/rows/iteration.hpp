#pragma once

#include <span>

#include "profile/operation.hpp"
#include "schema/evidence.hpp"

namespace rafter::profile {

struct IterationFacts {
  InnerLoop loop;           // with its counts and its chain, but no place
  int chain_operation = 0;  // one that does the chain's work
};

// From the operations of one iteration, in their order. A call that has no outputs is followed by its callee.
IterationFacts facts_of_iteration(std::span<const Operation> iteration);

}  // namespace rafter::profile
