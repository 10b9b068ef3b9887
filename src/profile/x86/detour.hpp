#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "profile/x86/module_copy.hpp"

namespace rafter::profile::x86 {

// Code that stands in for a function or for a few of its instructions, and can be put in and taken out as
// the program runs. Unlike the patches of an exact run, its own never count on a trap being handled.
struct Detour {
  struct Jump {
    uint64_t entry = 0;
    uint64_t address = 0;  // of the five-byte jump: the entry, or a place that a short one there leads to
    uint32_t offset = 0;
  };

  const Function* function = nullptr;
  bool is_probe = false;
  MachineCode code;
  std::vector<FunctionCopy::Origin> origins;
  std::vector<Patch> patches;
  std::vector<Jump> jumps;
  // Where a thread goes on that is about to run an overwritten instruction; sorted by its address.
  std::vector<std::pair<uint64_t, uint32_t>> ways_in;
  TracedTwins twins;

  bool can_trace() const { return !twins.offsets.empty(); }

  const FunctionCopy::Origin& origin_of(uint32_t offset) const {
    return *std::prev(std::ranges::upper_bound(origins, offset, {}, &FunctionCopy::Origin::offset));
  }
  std::optional<uint32_t> way_in(uint64_t address) const;

  bool is_trap_at(uint64_t address) const;

  struct Linked {
    std::vector<uint8_t> code;
    std::vector<Patch> patches;
  };
  // For code at that address of the module. Nothing if it is too far from what the code refers to.
  std::optional<Linked> link(uint64_t code_address) const;
};

// Takes the copy's code. Gives the reason if the function cannot do without traps.
std::variant<Detour, std::string> detour_to_copy(FunctionCopy& copy);

// Whether the block has five bytes in a row that can be moved.
bool has_room_for_probe(const Function& function, int block);

// Counts how often the block runs, and leaves the rest of the function as it is.
Detour probe_in(const Function& function, int block, Counter counter);

}  // namespace rafter::profile::x86
