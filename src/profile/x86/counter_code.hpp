#pragma once

#include "profile/counting/counter_layout.hpp"
#include "profile/x86/assembler.hpp"
#include "profile/x86/instruction_work.hpp"
#include "profile/x86/machine_state.hpp"

namespace rafter::profile::x86 {

// Puts a bit for each lane in the register. Those beyond the lanes may be set too.
void move_mask(Assembler& assembler, const Multiplier& mask, ZydisRegister into);

// The instruction sequences that count. Each updates its counter in one instruction, so
// a signal handler may run the same code in the middle of it.
class CounterCode {
 public:
  // `inc` leaves the carry flag alone.
  static constexpr uint32_t flags_lost_by_increment = status_flags & ~ZYDIS_CPUFLAG_CF;

  // `context_slot` holds the context that this function's own counters go by.
  CounterCode(Assembler& assembler, bool skip_red_zone, uint32_t context_slot)
      : assembler_(assembler), skip_red_zone_(skip_red_zone), context_slot_(context_slot) {}

  void increment(Counter counter, Live live);
  // Adds the number of active lanes, or RCX.
  void add_multiplier(Counter counter, const Multiplier& multiplier, Live live);
  // After a `rep` instruction: takes off the repetitions that it did not make.
  void subtract_remainder(Counter counter);

  void set_context(int context);
  void save_context();
  void restore_context();

 private:
  template <class Update>
  void update(Counter counter, Live live, bool needs_rcx, Update emit_update);
  void count_lanes_in_rcx(const Multiplier& mask);
  void copy_slot(uint32_t from, uint32_t to);

  Assembler& assembler_;
  bool skip_red_zone_;
  uint32_t context_slot_;
};

}  // namespace rafter::profile::x86
