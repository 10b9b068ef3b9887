#pragma once

#include <vector>

#include "profile/binary/function.hpp"
#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {

// The flags and general registers whose values may yet be read.
struct Live {
  uint32_t flags = status_flags;
  uint16_t registers = UINT16_MAX;  // a bit for each, from RAX on

  static uint16_t bit_of(ZydisRegister name) { return 1 << (name - ZYDIS_REGISTER_RAX); }
  bool holds(ZydisRegister name) const { return (registers & bit_of(name)) != 0; }
  Live operator|(Live other) const {
    return {flags | other.flags, static_cast<uint16_t>(registers | other.registers)};
  }
  bool operator==(const Live&) const = default;
};

// What code that is put between a function's instructions must leave as it found it.
class MachineState {
 public:
  explicit MachineState(const Function& function);

  Live live_before(int instruction) const { return live_before_[instruction]; }
  // True if the function may keep data in the 128 bytes below the stack pointer.
  bool may_use_red_zone() const { return may_use_red_zone_; }

 private:
  std::vector<Live> live_before_;
  bool may_use_red_zone_ = false;
};

// As `live_before`, but from the instruction's own block alone, which is far quicker and errs safely.
Live live_in_block(const Function& function, int instruction);

}  // namespace rafter::profile::x86
