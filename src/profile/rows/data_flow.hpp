#pragma once

#include <span>
#include <vector>

#include "profile/operation.hpp"

namespace rafter::profile {

// How values pass between the operations of one iteration of a loop, and on to the next.
struct DataFlow {
  struct Source {
    enum class Way { value, address, memory };
    int operation = 0;
    Way way = Way::value;
    int input = Operation::in_memory;  // the register that it arrives in
    bool is_carried = false;           // from an earlier iteration
  };
  enum class Walk { none, fixed, dense, scattered };
  struct Node {
    std::vector<Source> sources;  // a register that the loop never writes has none
    Walk walk = Walk::none;       // of its access
    bool is_invariant = false;    // it gives the same result each time
    bool loads_invariant = false;
  };

  std::vector<Node> nodes;  // one for each operation
};

DataFlow data_flow_of(std::span<const Operation> iteration);

}  // namespace rafter::profile
