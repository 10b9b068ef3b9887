#include "profile/x86/borrowed_registers.hpp"

#include <ranges>

namespace rafter::profile::x86 {

ZydisRegister cheapest_register(Live live, const std::vector<ZydisRegister>& taken) {
  constexpr std::array candidates{ZYDIS_REGISTER_RDX, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RAX,
                                  ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_R8,
                                  ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R11};
  return *std::ranges::min_element(candidates, {}, [&](ZydisRegister name) {
    return std::pair(std::ranges::count(taken, name), live.holds(name));
  });
}

BorrowedRegisters::BorrowedRegisters(Assembler& assembler, const std::vector<ZydisRegister>& wanted,
                                     Live live, bool skip_red_zone)
    : assembler_(assembler), skip_red_zone_(skip_red_zone) {
  std::vector<ZydisRegister> taken = wanted;
  for (const ZydisRegister name : wanted) {
    if (!live.holds(name)) continue;
    const ZydisRegister spare = cheapest_register(live, taken);
    if (live.holds(spare) || std::ranges::count(taken, spare) != 0) {
      pushed_.push_back(name);
    } else {
      moved_.emplace_back(name, taken.emplace_back(spare));
      assembler_.emit(ZYDIS_MNEMONIC_MOV, {reg(spare), reg(name)});
    }
  }
  skip_red_zone_ &= !pushed_.empty();
  if (skip_red_zone_) assembler_.move_stack_pointer(-red_zone_bytes);
  for (const ZydisRegister name : pushed_) assembler_.emit(ZYDIS_MNEMONIC_PUSH, {reg(name)});
}

void BorrowedRegisters::give_back() {
  for (const ZydisRegister name : pushed_ | std::views::reverse)
    assembler_.emit(ZYDIS_MNEMONIC_POP, {reg(name)});
  if (skip_red_zone_) assembler_.move_stack_pointer(red_zone_bytes);
  for (const auto& [name, spare] : moved_) assembler_.emit(ZYDIS_MNEMONIC_MOV, {reg(name), reg(spare)});
}

}  // namespace rafter::profile::x86
