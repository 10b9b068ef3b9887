#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <unordered_map>

#include "profile/binary/elf_image.hpp"

namespace rafter::profile {

// A register plus an offset, or what memory holds there.
struct FrameValue {
  static constexpr int frame_address = -1;  // stands for the canonical frame address
  int dwarf_register = frame_address;
  int64_t offset = 0;
  bool in_memory = false;
};

// How to get from a place in a function to its caller's frame.
struct FrameRule {
  FrameValue frame_address;
  std::optional<FrameValue> return_address;  // none in the outermost frame
  std::optional<FrameValue> frame_pointer;   // none while it is unchanged
};

// A module's call frame information, reduced to what walking a sampled stack needs.
class FrameRules {
 public:
  explicit FrameRules(const ElfImage& image) : tables_(dwarf_getcfi_elf(image.elf()), dwarf_cfi_end) {}

  const std::optional<FrameRule>& at(uint64_t address, int frame_pointer_register);

  // Where the caller's value of a register lies; nothing while it is unchanged. This is not cached.
  std::optional<FrameValue> place_of(int dwarf_register, uint64_t address) const;

 private:
  std::optional<FrameRule> look_up(uint64_t address, int frame_pointer_register) const;

  std::unique_ptr<Dwarf_CFI, int (*)(Dwarf_CFI*)> tables_;
  std::unordered_map<uint64_t, std::optional<FrameRule>> known_;
};

}  // namespace rafter::profile
