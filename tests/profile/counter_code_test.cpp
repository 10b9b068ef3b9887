#include "profile/x86/counter_code.hpp"

#include <gmock/gmock.h>

namespace rafter::profile::x86 {
namespace {

using testing::ElementsAre;

std::vector<std::string> code_for_mask(int lanes, Live live = {.flags = 0}) {
  Assembler assembler;
  CounterCode(assembler, false, 0).add_multiplier({.slot = 2}, {ZYDIS_REGISTER_K3, lanes}, live);
  const std::vector<uint8_t> bytes = assembler.finish().bytes;
  std::vector<std::string> lines;
  for (size_t offset = 0; offset < bytes.size();) {
    ZydisDisassembledInstruction instruction;
    if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, 0, &bytes[offset],
                                          bytes.size() - offset, &instruction)))
      break;
    lines.emplace_back(instruction.text);
    offset += instruction.info.length;
  }
  return lines;
}

}  // namespace

// The tests that run this code are skipped on processors without AVX-512.
TEST(CounterCode, AddsTheActiveLanesOfAMaskRegister) {
  const std::string add = "add gs:[0x0000000000000010], rcx";
  EXPECT_THAT(code_for_mask(8),
              ElementsAre("push rcx", "kmovw ecx, k3", "and ecx, 0xFF", "popcnt rcx, rcx", add, "pop rcx"));
  EXPECT_THAT(code_for_mask(16), ElementsAre("push rcx", "kmovw ecx, k3", "popcnt rcx, rcx", add, "pop rcx"));
  EXPECT_THAT(code_for_mask(32), ElementsAre("push rcx", "kmovd ecx, k3", "popcnt rcx, rcx", add, "pop rcx"));
  EXPECT_THAT(code_for_mask(64), ElementsAre("push rcx", "kmovq rcx, k3", "popcnt rcx, rcx", add, "pop rcx"));
}

TEST(CounterCode, UsesDeadRegistersInPlaceOfTheStack) {
  const auto all_but = [](ZydisRegister dead) { return Live{0, static_cast<uint16_t>(~Live::bit_of(dead))}; };
  EXPECT_THAT(code_for_mask(16, all_but(ZYDIS_REGISTER_RCX)),
              ElementsAre("kmovw ecx, k3", "popcnt rcx, rcx", testing::StartsWith("add")));
  EXPECT_THAT(code_for_mask(16, all_but(ZYDIS_REGISTER_R9)),
              ElementsAre("mov r9, rcx", "kmovw ecx, k3", "popcnt rcx, rcx", testing::StartsWith("add"),
                          "mov rcx, r9"));
}

}  // namespace rafter::profile::x86
