#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "profile/binary/function.hpp"

namespace rafter::profile::x86 {

// What becomes of a function's own bytes while its copy runs. Each entry jumps to the copy. Calls are still
// made from where they were, so return addresses, unwind data and return prediction all stay right. The
// other instructions turn into traps, which catch any entry that was not foreseen.
struct PatchPlan {
  struct Redirect {
    int block = 0;
    // Where the five-byte jump is: at the entry, or nearby behind a two-byte one. None: the entry traps.
    std::optional<uint64_t> jump_address;
  };

  std::vector<AddressRange> ranges;  // the function's parts, with the padding after each
  std::map<uint64_t, Redirect> redirects;
  std::set<int> calls_in_place;  // the others had no room, and are made by a push and a jump
};

PatchPlan plan_patches(const Function& function);

}  // namespace rafter::profile::x86
