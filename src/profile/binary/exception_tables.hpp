#pragma once

#include <optional>
#include <vector>

#include "profile/binary/elf_image.hpp"

namespace rafter::profile {

// A stretch of code that `.eh_frame` describes: a function, or a part that was split off one.
struct UnwindEntry {
  AddressRange range;
  uint64_t handler_table = 0;  // the address of its language-specific data; 0 if it has none
  bool is_signal_frame = false;
};

// Where an exception that leaves a call within `calls` resumes the function.
struct LandingPad {
  AddressRange calls;
  uint64_t address = 0;
};

// Sorted by address.
std::vector<UnwindEntry> read_unwind_entries(const ElfImage& image);

// Nothing if the table is in a form that is not understood.
std::optional<std::vector<LandingPad>> read_landing_pads(const ElfImage& image, const UnwindEntry& entry);

}  // namespace rafter::profile
