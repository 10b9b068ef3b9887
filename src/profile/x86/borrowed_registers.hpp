#pragma once

#include <vector>

#include "profile/x86/assembler.hpp"
#include "profile/x86/machine_state.hpp"

namespace rafter::profile::x86 {

// Frees registers for code that is put between two instructions. A dead one costs nothing. A live one waits
// in a dead one, or else on the stack, where a signal handler that runs the same code cannot disturb it.
class BorrowedRegisters {
 public:
  BorrowedRegisters(Assembler& assembler, const std::vector<ZydisRegister>& wanted, Live live,
                    bool skip_red_zone);

  // By which the stack pointer is lower meanwhile.
  int64_t stack_bytes() const { return 8 * std::ssize(pushed_) + (skip_red_zone_ ? red_zone_bytes : 0); }
  // Once on each way onward.
  void give_back();

 private:
  Assembler& assembler_;
  bool skip_red_zone_;
  std::vector<std::pair<ZydisRegister, ZydisRegister>> moved_;  // each, and where it waits
  std::vector<ZydisRegister> pushed_;
};

// A general register that is not among `taken`: a dead one, if there is any.
ZydisRegister cheapest_register(Live live, const std::vector<ZydisRegister>& taken);

}  // namespace rafter::profile::x86
