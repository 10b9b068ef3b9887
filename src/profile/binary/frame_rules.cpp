#include "profile/binary/frame_rules.hpp"

#include <dwarf.h>

#include <array>
#include <cstdlib>

namespace rafter::profile {
namespace {

// Compilers write nothing richer, even for a realigned stack.
std::optional<FrameValue> simple_value(std::span<const Dwarf_Op> operations, bool in_memory) {
  FrameValue value{.in_memory = in_memory};
  for (const Dwarf_Op& operation : operations) {
    if (operation.atom == DW_OP_bregx) {
      value.dwarf_register = static_cast<int>(operation.number);
      value.offset = static_cast<int64_t>(operation.number2);
    } else if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
      value.dwarf_register = operation.atom - DW_OP_breg0;
      value.offset = static_cast<int64_t>(operation.number);
    } else if (operation.atom == DW_OP_plus_uconst) {
      value.offset += static_cast<int64_t>(operation.number);
    } else if (operation.atom == DW_OP_deref && !value.in_memory && &operation == &operations.back()) {
      value.in_memory = true;
    } else if (operation.atom != DW_OP_call_frame_cfa) {
      return std::nullopt;
    }
  }
  return value;
}

std::optional<FrameValue> saved_register(Dwarf_Frame* frame, int dwarf_register) {
  std::array<Dwarf_Op, 3> storage{};
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, dwarf_register, storage.data(), &operations, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  return simple_value({operations, count}, true);
}

}  // namespace

const std::optional<FrameRule>& FrameRules::at(uint64_t address, int frame_pointer_register) {
  const auto [place, is_new] = known_.try_emplace(address);
  if (is_new) place->second = look_up(address, frame_pointer_register);
  return place->second;
}

std::optional<FrameValue> FrameRules::place_of(int dwarf_register, uint64_t address) const {
  const auto rule = look_up(address, dwarf_register);
  return rule ? rule->frame_pointer : std::nullopt;
}

std::optional<FrameRule> FrameRules::look_up(uint64_t address, int frame_pointer_register) const {
  Dwarf_Frame* frame = nullptr;
  if (!tables_ || dwarf_cfi_addrframe(tables_.get(), address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);

  bool is_signal_frame = false;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &is_signal_frame);
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) return std::nullopt;
  const auto frame_address = simple_value({operations, count}, false);
  if (!frame_address) return std::nullopt;
  // A handler was not called by the code that it interrupted.
  if (is_signal_frame) return FrameRule{*frame_address};
  return FrameRule{*frame_address, saved_register(frame, return_register),
                   saved_register(frame, frame_pointer_register)};
}

}  // namespace rafter::profile
