#pragma once

#include <span>
#include <vector>

#include "profile/binary/module.hpp"

namespace rafter::profile::x86 {

// Every place in a module whose bytes could be a call or long jump to somewhere that no function is declared
// to begin. It reads bytes, not instructions, so it lists too many rather than too few.
class BranchIndex {
 public:
  struct Branch {
    uint32_t target = 0;  // both count from the module's first address
    uint32_t source = 0;
  };

  explicit BranchIndex(Module& module);

  struct Found {
    uint64_t source = 0;
    uint64_t target = 0;
    bool is_call = false;
  };
  // Sorted by target.
  std::vector<Found> into(AddressRange range) const;

 private:
  void scan(AddressRange range);

  Module& module_;
  uint64_t base_;
  std::vector<Branch> branches_;
};

}  // namespace rafter::profile::x86
