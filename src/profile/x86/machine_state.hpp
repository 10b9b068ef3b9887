#pragma once

#include <vector>

#include "profile/binary/function.hpp"

namespace rafter::profile::x86 {

// What code that is put between a function's instructions must leave as it found it.
class MachineState {
 public:
  explicit MachineState(const Function& function);

  uint32_t flags_live_before(int instruction) const { return live_before_[instruction]; }
  // True if the function may keep data in the 128 bytes below the stack pointer.
  bool may_use_red_zone() const { return may_use_red_zone_; }

 private:
  std::vector<uint32_t> live_before_;
  bool may_use_red_zone_ = false;
};

// As `flags_live_before`, but from the instruction's own block alone, which is far quicker and errs safely.
uint32_t flags_live_in_block(const Function& function, int instruction);

}  // namespace rafter::profile::x86
