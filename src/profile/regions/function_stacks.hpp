#pragma once

#include "profile/regions/row_parts.hpp"

namespace rafter::profile {

struct FunctionStacks {
  StackShares inside;              // empty if no sample saw the function
  double unknown_seconds = 0;      // of stacks that break off, and are left out for want of any sign
  std::vector<std::string> names;  // of all functions on the stacks, the longest first
};

// The stacks that ran in a function, in its callees, or in threads that work for them.
FunctionStacks stacks_in_function(const SampleLog& log, const std::string& name);

}  // namespace rafter::profile
