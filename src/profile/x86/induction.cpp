#include "profile/x86/induction.hpp"

#include <cstring>
#include <map>

#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {
namespace {

// A register, or a place on the stack.
using Variable = std::pair<ZydisRegister, std::optional<int64_t>>;

std::optional<Variable> variable_of(const ZydisDecodedOperand& operand) {
  if (is_register(operand)) {
    const ZydisRegister name = whole(operand.reg.value);
    if (ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_GPR64) return Variable{name, std::nullopt};
  } else if (is_memory(operand) && operand.mem.index == ZYDIS_REGISTER_NONE &&
             (operand.mem.base == ZYDIS_REGISTER_RSP || operand.mem.base == ZYDIS_REGISTER_RBP)) {
    return Variable{operand.mem.base, operand.mem.disp.value};
  }
  return std::nullopt;
}

// A compiler that sees the callee keeps variables in the registers that it leaves alone.
bool may_change(Module& module, const Decoded& call, ZydisRegister name) {
  constexpr uint64_t most_bytes = 4096;
  const auto callee = call.direct_target() ? module.extent_at(*call.direct_target()) : std::nullopt;
  if (!callee || callee->range.size() > most_bytes) return true;
  bool changes = false;
  sweep(module.image(), callee->range, [&](const Decoded& decoded) {
    const bool leaves = decoded.flow() == Flow::call || decoded.flow() == Flow::indirect_jump ||
                        (decoded.direct_target() && !callee->range.contains(*decoded.direct_target()));
    changes |= leaves || decoded.writes(name);
  });
  return changes;
}

std::map<Variable, int> count_writes(const Function& function, const MachineLoop& loop) {
  std::map<Variable, int> writes;
  for (const int block : loop.blocks) {
    for (int i = function.blocks[block].first; i < function.blocks[block].end; ++i) {
      const Decoded decoded = decode(function, i);
      if (decoded.flow() == Flow::call) {
        // Any other register that is read after a call has been kept by it.
        for (const ZydisRegister result : {ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RDX})
          if (int& count = writes[{result, {}}]; count < 2)
            count += may_change(*function.module, decoded, result);
        continue;
      }
      for (const ZydisDecodedOperand& operand : decoded.operands()) {
        if (const auto variable = variable_of(operand); variable && is_written(operand)) ++writes[*variable];
      }
    }
  }
  return writes;
}

// The constant and the register whose product the instruction adds to its first operand.
std::optional<std::pair<int64_t, ZydisRegister>> step_of(const Decoded& decoded) {
  const ZydisDecodedOperand& source = decoded.operand[1];
  const int sign = decoded.is(ZYDIS_MNEMONIC_SUB) || decoded.is(ZYDIS_MNEMONIC_DEC) ? -1 : 1;
  if (decoded.is(ZYDIS_MNEMONIC_INC) || decoded.is(ZYDIS_MNEMONIC_DEC)) return {{sign, ZYDIS_REGISTER_NONE}};
  if (decoded.is(ZYDIS_MNEMONIC_ADD) || decoded.is(ZYDIS_MNEMONIC_SUB)) {
    if (is_immediate(source)) return {{sign * source.imm.value.s, ZYDIS_REGISTER_NONE}};
    if (is_register(source)) return {{sign, whole(source.reg.value)}};
  }
  if (decoded.is(ZYDIS_MNEMONIC_LEA) && source.mem.index == ZYDIS_REGISTER_NONE &&
      whole(source.mem.base) == whole(decoded.operand[0].reg.value)) {
    return {{source.mem.disp.value, ZYDIS_REGISTER_NONE}};
  }
  return std::nullopt;
}

int64_t signed_value(uint64_t value, int bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

}  // namespace

std::optional<uint64_t> Induction::value_in(const Sample& sample) const {
  uint64_t value = sample.registers.general.at(dwarf_register);
  if (!stack_offset) return value;
  const uint64_t offset = value + *stack_offset - sample.registers.general[dwarf_number(ZYDIS_REGISTER_RSP)];
  if (offset > sample.stack.size() || sample.stack.size() - offset < sizeof value) return std::nullopt;
  std::memcpy(&value, &sample.stack[offset], sizeof value);
  return value;
}

double Induction::steps_since(uint64_t value, const Sample& sample) const {
  const int64_t factor = step_register ? signed_value(sample.registers.general.at(*step_register), bits) : 1;
  if (factor == 0) return 0;
  return static_cast<double>(signed_value(value_in(sample).value_or(value) - value, bits)) /
         (static_cast<double>(step) * static_cast<double>(factor));
}

std::vector<Induction> find_inductions(const Function& function, int loop) {
  // The program is stopped meanwhile, and a loop as large as an interpreter's has no such variable.
  constexpr size_t most_blocks = 200;
  if (function.loops[loop].blocks.size() > most_blocks) return {};
  std::map<Variable, int> writes = count_writes(function, function.loops[loop]);
  std::vector<Induction> found;
  for (const int block : function.loops[loop].blocks) {
    if (function.blocks[block].loop != loop) continue;
    for (int i = function.blocks[block].first; i < function.blocks[block].end; ++i) {
      const Decoded decoded = decode(function, i);
      const auto step = step_of(decoded);
      const auto variable = step ? variable_of(decoded.operand[0]) : std::nullopt;
      // A large step may be a generator of random numbers, which wraps between two samples.
      constexpr int64_t largest_step = 1 << 16;
      if (!variable || writes[*variable] != 1 || decoded.operand[0].size < 32) continue;
      if (step->first == 0 || std::abs(step->first) > largest_step || writes[{step->second, {}}] != 0)
        continue;
      if (variable->second && writes[{variable->first, {}}] != 0) continue;
      Induction induction{block, dwarf_number(variable->first), variable->second, decoded.operand[0].size,
                          step->first};
      if (step->second != ZYDIS_REGISTER_NONE) induction.step_register = dwarf_number(step->second);
      found.insert(induction.step_register ? found.end() : found.begin(), induction);
    }
  }
  return found;
}

}  // namespace rafter::profile::x86
