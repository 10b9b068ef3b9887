#include "profile/isa.hpp"
#include "profile/x86/decoded.hpp"

namespace rafter::profile {
namespace x86 {
namespace {

// A register that only moves by a step is near enough to its value elsewhere in the block.
bool only_steps(const Decoded& decoded, ZydisRegister changed) {
  if (decoded.is(ZYDIS_MNEMONIC_INC) || decoded.is(ZYDIS_MNEMONIC_DEC)) return true;
  if (decoded.is(ZYDIS_MNEMONIC_LEA)) {
    return decoded.operand[1].mem.base == changed && decoded.operand[1].mem.index == ZYDIS_REGISTER_NONE;
  }
  return decoded.is(ZYDIS_MNEMONIC_ADD) || decoded.is(ZYDIS_MNEMONIC_SUB);
}

class SampledBlock {
 public:
  SampledBlock(const Function& function, int sampled, const Registers& registers) : registers_(registers) {
    const Block& block = function.blocks[function.instructions[sampled].block];
    // Far from the sample, few registers still hold what they held.
    constexpr int window = 32;
    first_ = std::max(block.first, sampled - window);
    sampled_ = sampled - first_;
    for (int i = first_; i < std::min(block.end, sampled + window); ++i) code_.push_back(decode(function, i));
  }

  std::vector<isa::DataAccess> accesses() const {
    std::vector<isa::DataAccess> found;
    for (int i = 0; i < std::ssize(code_); ++i) {
      for (const ZydisDecodedOperand& memory : code_[i].operands()) {
        if (code_[i].accesses_memory(memory) && !is_scalar_variable(memory)) {
          found.push_back({first_ + i, address_of(memory, i)});
        }
      }
    }
    return found;
  }

 private:
  bool is_scalar_variable(const ZydisDecodedOperand& memory) const {
    if (memory.mem.index != ZYDIS_REGISTER_NONE) return false;
    const ZydisRegister base = memory.mem.base;
    constexpr uint64_t largest_frame = 1 << 16;
    const bool is_frame =
        base == ZYDIS_REGISTER_RBP && value_of(base) - value_of(ZYDIS_REGISTER_RSP) < largest_frame;
    return is_frame || base == ZYDIS_REGISTER_RSP || base == ZYDIS_REGISTER_RIP ||
           base == ZYDIS_REGISTER_NONE;
  }

  uint64_t value_of(ZydisRegister name) const {
    if (name == ZYDIS_REGISTER_NONE) return 0;
    return registers_.general.at(dwarf_number(name));
  }

  bool is_known_at(ZydisRegister name, int user) const {
    if (name == ZYDIS_REGISTER_NONE) return true;
    if (ZydisRegisterGetClass(name) != ZYDIS_REGCLASS_GPR64) return false;
    const auto replaces = [&](const Decoded& decoded) {
      return decoded.writes(name) && !only_steps(decoded, name);
    };
    const bool is_induction = std::ranges::none_of(code_, replaces);
    const auto between = std::span(code_).subspan(std::min(user, sampled_), std::abs(user - sampled_));
    return is_induction ||
           std::ranges::none_of(between, [&](const Decoded& decoded) { return decoded.writes(name); });
  }

  std::optional<uint64_t> address_of(const ZydisDecodedOperand& memory, int user) const {
    const auto& [type, segment, base, index, scale, displacement] = memory.mem;
    if (!is_known_at(base, user) || !is_known_at(index, user)) return std::nullopt;
    return value_of(base) + value_of(index) * scale + displacement.value;
  }

  const Registers& registers_;
  std::vector<Decoded> code_;
  int first_ = 0;
  int sampled_ = 0;
};

}  // namespace
}  // namespace x86

std::vector<isa::DataAccess> isa::accesses_near(const Function& function, int instruction,
                                                const Registers& registers) {
  return x86::SampledBlock(function, instruction, registers).accesses();
}

}  // namespace rafter::profile
