#pragma once

#include <optional>
#include <vector>

#include "profile/counting/copies.hpp"
#include "profile/process/address_space.hpp"
#include "profile/process/process_memory.hpp"

namespace rafter::profile {

// One module's copies as they stand in one process. Addresses here are the process's.
class PatchedModule {
 public:
  using Member = x86::ModuleCopy::Member;

  PatchedModule(const x86::ModuleCopy& copy, LoadedModule loaded, AddressRange code)
      : copy_(&copy), loaded_(loaded), code_(code), states_(copy.members().size()) {}

  LoadedModule loaded() const { return loaded_; }
  AddressRange code() const { return code_; }

  // For these two, every thread of the process must be stopped.
  void install(const ProcessMemory& memory, Copies& copies);
  void restore(const Member& member, const ProcessMemory& memory);

  struct Place {
    const Member* member = nullptr;
    int instruction = 0;
    const x86::FunctionCopy::Origin* in_copy = nullptr;  // null in the original
    bool is_at_instruction = false;  // about to run the instruction itself, or the trap that stands for it
  };
  std::optional<Place> place_of(uint64_t pc) const;

  bool is_patched(const Member& member) const { return states_[index_of(member)].is_patched; }
  // Gives how many the function has had.
  int count_trap(const Member& member) { return ++states_[index_of(member)].traps; }

  uint64_t original_address(const Place& place) const;
  // Where a thread that is about to run the original instruction goes on in the copy.
  uint64_t address_in_copy(const Place& place) const;
  // Where a thread at `pc` goes on when the function's bytes have just been patched, or restored.
  uint64_t pc_after_install(uint64_t pc) const;
  uint64_t pc_after_restore(const Member& member, uint64_t pc) const;
  // Where it goes on to be traced: at `pc` unless that is in a copy's other half. Nothing amid counting code.
  std::optional<uint64_t> pc_for_tracing(uint64_t pc) const;

 private:
  struct State {
    bool is_patched = false;
    int traps = 0;
  };

  size_t index_of(const Member& member) const { return &member - copy_->members().data(); }

  const x86::ModuleCopy* copy_;
  LoadedModule loaded_;
  AddressRange code_;
  std::vector<State> states_;
};

}  // namespace rafter::profile
