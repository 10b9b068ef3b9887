// Finds the branches that end a loop by the clock or by a flag, by following values through the loop's code.

#include <map>
#include <set>

#include "profile/x86/clock_functions.hpp"

namespace rafter::profile {
namespace x86 {
namespace {

// A register, a slot at an offset from a frame register, or a variable at a fixed address.
struct Place {
  ZydisRegister base = ZYDIS_REGISTER_NONE;
  std::optional<int64_t> offset;

  auto operator<=>(const Place&) const = default;
};
using Places = std::set<Place>;

constexpr Place flags{ZYDIS_REGISTER_RFLAGS};
constexpr std::array argument_registers{ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI,  ZYDIS_REGISTER_RDX,
                                        ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_ZMM0, ZYDIS_REGISTER_ZMM1};
constexpr std::array kept_across_calls{ZYDIS_REGISTER_RBX, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_R12,
                                       ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};

std::optional<Place> place_of(const Decoded& decoded, const ZydisDecodedOperand& operand) {
  if (is_register(operand)) {
    const ZydisRegisterClass type = ZydisRegisterGetClass(operand.reg.value);
    const bool is_value =
        type != ZYDIS_REGCLASS_FLAGS && type != ZYDIS_REGCLASS_IP && operand.reg.value != ZYDIS_REGISTER_RSP;
    return is_value ? std::optional(Place{whole(operand.reg.value)}) : std::nullopt;
  }
  if (!is_memory(operand) || operand.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) return std::nullopt;
  if (const auto slot = decoded.fixed_slot()) return Place{ZYDIS_REGISTER_NONE, *slot};
  const bool is_frame = operand.mem.base == ZYDIS_REGISTER_RSP || operand.mem.base == ZYDIS_REGISTER_RBP;
  if (is_frame && operand.mem.index == ZYDIS_REGISTER_NONE)
    return Place{operand.mem.base, operand.mem.disp.value};
  return std::nullopt;
}

bool leaves(const Function& function, const MachineLoop& loop, int block) {
  return function.last_of(block).flow == Flow::branch &&
         std::ranges::any_of(function.blocks[block].successors, [&](int to) { return !loop.contains(to); });
}

// Follows what the clock's readings flow into.
class ClockFlow {
 public:
  ClockFlow(const Function& function, const isa::FunctionAt& function_at) : function_(function) {
    std::map<ZydisRegister, Place> pointers;
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
      const Decoded decoded = decode(function, i);
      if (reads_cycle_counter(decoded)) reading_blocks_.insert(function.instructions[i].block);
      if (decoded.flow() == Flow::call && function.loop_of(i) != no_index) {
        Call& call = calls_[i];
        call.kind = kind_of_callee(*function.module, decoded, function_at);
        if (call.kind == CalleeKind::clock) reading_blocks_.insert(function.instructions[i].block);
        for (const ZydisRegister argument : {ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI}) {
          if (pointers.contains(argument)) call.pointed_to.push_back(pointers[argument]);
        }
      }
      track_pointers(decoded, pointers);
    }
  }

  // The loop's blocks that end in a branch on the time.
  std::set<int> deciding_blocks(const MachineLoop& loop) const {
    std::map<int, Places> at_start;
    std::vector<int> pending;
    std::ranges::copy_if(reading_blocks_, std::back_inserter(pending),
                         [&](int block) { return loop.contains(block); });
    std::set<int> deciding;
    while (!pending.empty()) {
      const int block = pending.back();
      pending.pop_back();
      Places timed = at_start[block];
      for (int i = function_.blocks[block].first; i < function_.blocks[block].end; ++i) step(i, timed);
      if (function_.last_of(block).flow == Flow::branch && timed.contains(flags)) deciding.insert(block);
      for (const int to : function_.blocks[block].successors) {
        if (!loop.contains(to)) continue;
        const size_t before = at_start[to].size();
        at_start[to].insert(timed.begin(), timed.end());
        if (at_start[to].size() != before) pending.push_back(to);
      }
    }
    return deciding;
  }

 private:
  struct Call {
    CalleeKind kind = CalleeKind::other;
    std::vector<Place> pointed_to;
  };

  // In address order rather than along paths: a pointer to a local is set up once, before its uses.
  static void track_pointers(const Decoded& decoded, std::map<ZydisRegister, Place>& pointers) {
    std::optional<Place> pointer;
    if (decoded.is(ZYDIS_MNEMONIC_LEA)) pointer = place_of(decoded, decoded.operand[1]);
    if (decoded.is(ZYDIS_MNEMONIC_MOV) && is_register(decoded.operand[1])) {
      const ZydisRegister source = decoded.operand[1].reg.value;
      if (source == ZYDIS_REGISTER_RSP) pointer = Place{source, 0};
      if (pointers.contains(source)) pointer = pointers[source];
    }
    std::erase_if(pointers, [&](const auto& known) {
      const bool is_kept = std::ranges::count(kept_across_calls, known.first) != 0;
      return decoded.flow() == Flow::call ? !is_kept
                                          : decoded.writes(known.first) && !decoded.is(ZYDIS_MNEMONIC_POP);
    });
    if (pointer && is_register(decoded.operand[0])) pointers[decoded.operand[0].reg.value] = *pointer;
  }

  void step(int instruction, Places& timed) const {
    if (const auto call = calls_.find(instruction); call != calls_.end())
      return step_call(call->second, timed);
    const Decoded decoded = decode(function_, instruction);
    bool is_timed = reads_cycle_counter(decoded) || (decoded.flags_read() != 0 && timed.contains(flags));
    if (!clears_register(decoded)) is_timed |= reads_any(decoded, timed);
    const auto assign = [&](const Place& place) {
      is_timed ? void(timed.insert(place)) : void(timed.erase(place));
    };
    for (const ZydisDecodedOperand& operand : decoded.operands()) {
      if (const auto place = place_of(decoded, operand); place && is_written(operand)) assign(*place);
    }
    if (decoded.flags_changed() & status_flags) assign(flags);
  }

  static bool clears_register(const Decoded& decoded) {
    const auto visible = decoded.visible_operands();
    const std::string_view name = ZydisMnemonicGetString(decoded.info.mnemonic);
    return name.find("xor") != std::string_view::npos && std::ranges::all_of(visible, is_register) &&
           visible[visible.size() - 2].reg.value == visible.back().reg.value;
  }

  static bool reads_any(const Decoded& decoded, const Places& timed) {
    // Moves and conversions read their other operands only to keep lanes that nobody uses.
    const ZydisInstructionCategory category = decoded.info.meta.category;
    const bool copies = (category == ZYDIS_CATEGORY_CONVERT || category == ZYDIS_CATEGORY_DATAXFER) &&
                        decoded.info.operand_count_visible >= 2;
    return std::ranges::any_of(
        copies ? decoded.visible_operands().last(1) : decoded.operands(), [&](const auto& operand) {
          if (decoded.is(ZYDIS_MNEMONIC_LEA) && is_memory(operand)) {
            return timed.contains({whole(operand.mem.base)}) || timed.contains({whole(operand.mem.index)});
          }
          const auto place = place_of(decoded, operand);
          return place && is_read(operand) && timed.contains(*place);
        });
  }

  static void step_call(const Call& call, Places& timed) {
    const bool is_given_time =
        std::ranges::any_of(argument_registers, [&](ZydisRegister name) { return timed.contains({name}); }) ||
        std::ranges::any_of(call.pointed_to, [&](const Place& place) { return timed.contains(place); });
    std::erase_if(timed, [](const Place& place) {
      return !place.offset && std::ranges::count(kept_across_calls, place.base) == 0;
    });
    if (call.kind == CalleeKind::other || (call.kind == CalleeKind::arithmetic && !is_given_time)) return;
    timed.insert({{ZYDIS_REGISTER_RAX}, {ZYDIS_REGISTER_ZMM0}});
    if (call.kind != CalleeKind::clock) return;
    // The seconds of a timespec or timeval, on which any comparison of times depends.
    timed.insert(call.pointed_to.begin(), call.pointed_to.end());
  }

  const Function& function_;
  std::map<int, Call> calls_;
  std::set<int> reading_blocks_;
};

// The global variable that the block's branch compares with a constant, and with nothing else.
std::optional<uint64_t> flag_tested_by(const Function& function, int block) {
  std::optional<ZydisRegister> tested;
  for (int i = function.blocks[block].end - 1; i-- > function.blocks[block].first;) {
    const Decoded decoded = decode(function, i);
    if (tested) {
      if (!decoded.writes(*tested)) continue;
      return decoded.info.meta.category == ZYDIS_CATEGORY_DATAXFER ? decoded.fixed_slot() : std::nullopt;
    }
    if ((decoded.flags_changed() & status_flags) == 0) continue;
    const ZydisDecodedOperand &left = decoded.operand[0], &right = decoded.operand[1];
    const bool is_itself = is_register(left) && is_register(right) && left.reg.value == right.reg.value;
    if (!(decoded.is(ZYDIS_MNEMONIC_CMP) || decoded.is(ZYDIS_MNEMONIC_TEST)) ||
        !(is_itself || is_immediate(right)))
      break;
    if (is_memory(left)) return decoded.fixed_slot();
    tested = left.reg.value;
  }
  return std::nullopt;
}

std::optional<isa::Stopper> flag_stopper(const Function& function, const MachineLoop& loop, int exit) {
  const auto flag = flag_tested_by(function, exit);
  if (!flag) return std::nullopt;
  bool calls = false;
  for (const int block : loop.blocks) {
    calls |= function.last_of(block).is_call();
    for (int i = function.blocks[block].first; i < function.blocks[block].end; ++i) {
      if ((function.instructions[i].traits & trait::stores) && decode(function, i).fixed_slot() == flag)
        return std::nullopt;
    }
  }
  // A setting that merely chooses the way out, as in unoptimised code, is not the loop's only exit.
  const auto exits =
      std::ranges::count_if(loop.blocks, [&](int block) { return leaves(function, loop, block); });
  return calls || exits > 1 ? isa::Stopper::global_flag : isa::Stopper::outside_flag;
}

}  // namespace
}  // namespace x86

std::vector<isa::UnsteadyExit> isa::find_unsteady_exits(const Function& function,
                                                        const FunctionAt& function_at) {
  std::vector<UnsteadyExit> exits;
  if (function.loops.empty()) return exits;
  const x86::ClockFlow clock_flow(function, function_at);
  for (int index = 0; index < std::ssize(function.loops); ++index) {
    const MachineLoop& loop = function.loops[index];
    const std::set<int> deciding = clock_flow.deciding_blocks(loop);
    for (const int block : loop.blocks) {
      if (!x86::leaves(function, loop, block)) continue;
      const auto stopper =
          deciding.contains(block) ? Stopper::clock : x86::flag_stopper(function, loop, block);
      if (stopper) exits.push_back({index, block, *stopper});
    }
  }
  return exits;
}

}  // namespace rafter::profile
