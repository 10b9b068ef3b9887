// Finds the branches that end a loop by the clock or by a flag.

#include "profile/x86/clock_flow.hpp"
#include "profile/x86/decoded.hpp"

namespace rafter::profile {
namespace x86 {
namespace {

bool leaves(const Function& function, const MachineLoop& loop, int block) {
  return function.last_of(block).flow == Flow::branch &&
         std::ranges::any_of(function.blocks[block].successors, [&](int to) { return !loop.contains(to); });
}

// The instruction that reads the variable which the block's branch compares with a constant.
std::optional<Decoded> flag_tested_by(const Function& function, int block) {
  std::optional<ZydisRegister> tested;
  for (int i = function.blocks[block].end - 1; i-- > function.blocks[block].first;) {
    const Decoded decoded = decode(function, i);
    if (tested) {
      if (!decoded.writes(*tested)) continue;
      if (decoded.info.meta.category == ZYDIS_CATEGORY_DATAXFER && decoded.memory_operand()) return decoded;
      break;
    }
    if ((decoded.flags_changed() & status_flags) == 0) continue;
    const ZydisDecodedOperand &left = decoded.operand[0], &right = decoded.operand[1];
    const bool is_itself = is_register(left) && is_register(right) && left.reg.value == right.reg.value;
    if (!(decoded.is(ZYDIS_MNEMONIC_CMP) || decoded.is(ZYDIS_MNEMONIC_TEST)) ||
        !(is_itself || is_immediate(right)))
      break;
    if (is_memory(left)) return decoded;
    tested = left.reg.value;
  }
  return std::nullopt;
}

// Asks whether code could change what the flag's instruction reads.
class FlagWatch {
 public:
  FlagWatch(const Decoded& read, const isa::FunctionAt& function_at)
      : flag_(*read.memory_operand()), slot_(read.fixed_slot()), function_at_(function_at) {}

  bool is_changed_by(const Function& function, const MachineLoop& loop) const {
    return std::ranges::any_of(loop.blocks, [&](int block) {
      return std::ranges::any_of(function.instructions_of(block), [&](const Instruction& instruction) {
        const Decoded decoded = decode(function.module->image(), instruction.address).value();
        const bool moves = !slot_ && !instruction.is_call() &&
                           (decoded.writes(flag_.mem.base) || decoded.writes(flag_.mem.index));
        return moves || may_store_to_flag(decoded, true);
      });
    });
  }

  bool may_be_changed_through(const Function& caller, const Instruction& instruction, int depth = 3) const {
    const bool is_tail_call = instruction.flow == Flow::jump && !caller.contains(instruction.target);
    if (!instruction.is_call() && !is_tail_call && instruction.flow != Flow::indirect_jump) return false;
    const Function* callee =
        depth > 0 && instruction.target != 0 ? function_at_(instruction.target) : nullptr;
    return !callee || std::ranges::any_of(callee->instructions, [&](const Instruction& inner) {
      return ((inner.traits & trait::stores) &&
              may_store_to_flag(decode(callee->module->image(), inner.address).value(), false)) ||
             may_be_changed_through(*callee, inner, depth - 1);
    });
  }

 private:
  // A store of another size is taken to be to another variable, as the language's aliasing rules have it.
  bool may_store_to_flag(const Decoded& decoded, bool is_same_frame) const {
    const ZydisDecodedOperand* store = decoded.memory_operand();
    if (!store || !is_written(*store)) return false;
    if (decoded.fixed_slot()) return decoded.fixed_slot() == slot_;
    if (is_same_frame && store->mem.base == flag_.mem.base && store->mem.index == flag_.mem.index) {
      return static_cast<uint64_t>(flag_.mem.disp.value - store->mem.disp.value) < store->size / 8U;
    }
    return store->size == flag_.size && store->mem.base != ZYDIS_REGISTER_RSP;
  }

  ZydisDecodedOperand flag_;
  std::optional<uint64_t> slot_;
  const isa::FunctionAt& function_at_;
};

// A loop whose only exit tests a variable that it cannot change is ended by a handler or another thread.
bool waits_for_flag(const Function& function, const MachineLoop& loop, int exit,
                    const isa::FunctionAt& function_at) {
  const auto is_exit = [&](int block) { return leaves(function, loop, block); };
  const auto read =
      std::ranges::count_if(loop.blocks, is_exit) == 1 ? flag_tested_by(function, exit) : std::nullopt;
  if (!read) return false;
  const FlagWatch watch(*read, function_at);
  return !watch.is_changed_by(function, loop) && std::ranges::none_of(loop.blocks, [&](int block) {
    return watch.may_be_changed_through(function, function.last_of(block));
  });
}

}  // namespace
}  // namespace x86

std::vector<isa::UnsteadyExit> isa::find_unsteady_exits(const Function& function,
                                                        const FunctionAt& function_at) {
  std::vector<UnsteadyExit> exits;
  const std::set<int> on_time = x86::blocks_that_branch_on_time(function, function_at);
  for (int index = 0; index < std::ssize(function.loops); ++index) {
    const MachineLoop& loop = function.loops[index];
    for (const int block : loop.blocks) {
      if (!x86::leaves(function, loop, block)) continue;
      if (on_time.contains(block)) {
        exits.push_back({index, block, Stopper::clock});
      } else if (x86::waits_for_flag(function, loop, block, function_at)) {
        exits.push_back({index, block, Stopper::flag});
      }
    }
  }
  return exits;
}

}  // namespace rafter::profile
