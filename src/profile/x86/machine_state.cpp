#include "profile/x86/machine_state.hpp"

#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {
namespace {

bool may_point_below_stack(const Decoded& decoded) {
  return std::ranges::any_of(decoded.visible_operands(), [&](const ZydisDecodedOperand& operand) {
    if (is_register(operand)) return operand.reg.value == ZYDIS_REGISTER_RSP && !is_written(operand);
    if (!is_memory(operand)) return false;
    // A part that was jumped to may have been given its frame pointer by other code.
    if (operand.mem.base == ZYDIS_REGISTER_RBP) return operand.mem.disp.value < 0;
    return operand.mem.base == ZYDIS_REGISTER_RSP &&
           (operand.mem.disp.value < 0 || operand.mem.index != ZYDIS_REGISTER_NONE ||
            decoded.is(ZYDIS_MNEMONIC_LEA));
  });
}

}  // namespace

MachineState::MachineState(const Function& function) : live_before_(function.instructions.size()) {
  const auto count = static_cast<int>(function.instructions.size());
  std::vector<uint32_t> read(count), overwritten(count);
  for (int i = 0; i < count; ++i) {
    const Decoded decoded = decode(function, i);
    read[i] = decoded.flags_read() & status_flags;
    overwritten[i] = decoded.flags_overwritten();
    may_use_red_zone_ |= may_point_below_stack(decoded);
  }

  // The ABI passes no flags to or from a function, but hand-written code follows rules of its own.
  const uint32_t live_across_calls = function.module->unwind_entry_at(function.address()) ? 0 : status_flags;
  const auto live_at = [&](uint64_t address) {
    const int block = function.block_at(address);
    return block == no_index ? status_flags : live_before_[function.blocks[block].first];
  };
  const auto live_after = [&](const Instruction& last) {
    switch (last.flow) {
      case Flow::next:
        return live_at(last.range().end);
      case Flow::branch:
        return live_at(last.range().end) | live_at(last.target);
      case Flow::jump:
        return live_at(last.target);
      case Flow::call:
      case Flow::ret:
        return live_across_calls;
      default:
        return status_flags;
    }
  };

  for (bool changed = true; changed;) {
    changed = false;
    for (auto block = function.blocks.rbegin(); block != function.blocks.rend(); ++block) {
      uint32_t live = live_after(function.instructions[block->end - 1]);
      for (int i = block->end; i-- > block->first;) {
        live = (live & ~overwritten[i]) | read[i];
        changed |= std::exchange(live_before_[i], live) != live;
      }
    }
  }
}

uint32_t flags_live_in_block(const Function& function, int instruction) {
  uint32_t live = 0, undecided = status_flags;
  const int end = function.blocks[function.instructions[instruction].block].end;
  for (int i = instruction; i < end && undecided != 0; ++i) {
    const Decoded decoded = decode(function, i);
    live |= decoded.flags_read() & undecided;
    undecided &= ~decoded.flags_overwritten();
  }
  return live | undecided;
}

}  // namespace rafter::profile::x86
