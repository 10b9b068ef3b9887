#pragma once

#include <map>
#include <optional>
#include <set>

#include "profile/counting/foothold.hpp"
#include "profile/process/process_memory.hpp"
#include "profile/x86/detour.hpp"

namespace rafter::profile {

// A detour's code in one process, for one loading of its module. Addresses here are the process's.
struct PlacedDetour {
  const x86::Detour* detour = nullptr;
  uint64_t bias = 0;
  uint64_t address = 0;
  std::vector<x86::Patch> patches;  // at the module's addresses

  // A library may have been closed, or another tool may have changed the code.
  bool is_original_in(const ProcessMemory& memory) const;
  bool is_patched_in(const ProcessMemory& memory) const;
  bool patch(const ProcessMemory& memory) const;
  bool restore(const ProcessMemory& memory) const;

  bool overwrites(uint64_t pc) const;
};

// The detours' code in one process. It stays there, whether or not anything leads to it.
class PlacedDetours {
 public:
  // The code's address, or why it has no place. Without a `caller`, no memory can be mapped.
  std::variant<uint64_t, std::string> place(const x86::Detour& detour, uint64_t bias,
                                            const ProcessMemory& memory, Foothold& foothold,
                                            std::optional<pid_t> caller);

  const PlacedDetour& at(uint64_t address) const { return by_address_.at(address); }
  // The one whose code holds the address, or null.
  const PlacedDetour* holding(uint64_t pc) const;
  // One whose patches would lie on the address, or null.
  const PlacedDetour* overwriting(uint64_t pc) const;

 private:
  std::map<uint64_t, PlacedDetour> by_address_;
  std::map<std::pair<const x86::Detour*, uint64_t>, uint64_t> addresses_;  // by detour and bias
  std::map<LoadedModule, AddressRange> free_room_;
};

}  // namespace rafter::profile
