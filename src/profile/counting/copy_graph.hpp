#pragma once

#include <vector>

#include "profile/binary/function.hpp"

namespace rafter::profile {

// The control flow of a function's copy. Calls, returns and indirect jumps all lead outside, and come back
// through entries, so as much flows out of each node as flows in, even when exceptions and longjmp intervene.
struct CopyGraph {
  static constexpr int outside = no_index;

  struct Link {
    int from = outside;
    int to = outside;
    uint64_t exit_address = 0;  // where a direct jump out of the function goes
  };

  struct Node {
    int block = 0;
    int replica = 0;
    double frequency = 1;  // a guess from the depth of its loop
    int entry = no_index;  // this and the next two are links
    int next = no_index;
    int taken = no_index;
  };

  std::vector<Node> nodes;  // in the order of the code
  std::vector<Link> links;
};

// Short innermost loops are repeated several times over, so that one counter serves several iterations.
CopyGraph build_copy_graph(const Function& function);

}  // namespace rafter::profile
