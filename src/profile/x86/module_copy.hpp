#pragma once

#include <optional>
#include <vector>

#include "profile/x86/function_copy.hpp"

namespace rafter::profile::x86 {

// Bytes to write over a module's own.
struct Patch {
  uint64_t address = 0;
  std::vector<uint8_t> bytes;
};

std::span<uint8_t> bytes_at(std::vector<Patch>& patches, uint64_t address);

// What the copy's patch plan calls for, but for the displacements of the five-byte jumps.
std::vector<Patch> unlinked_patches(const FunctionCopy& copy);

// The copies of one module's functions, laid end to end. All addresses here are the module's own.
class ModuleCopy {
 public:
  struct Member {
    FunctionCopy copy;
    uint64_t offset = 0;
    size_t id = 0;  // the caller's name for it
  };

  void add(FunctionCopy copy, size_t id);

  const std::vector<Member>& members() const { return members_; }
  uint64_t bytes() const { return bytes_; }
  const Member& member_at_offset(uint64_t offset) const;
  // The member whose original bytes, padding included, hold the address; or null.
  const Member* member_patched_at(uint64_t address) const;

  struct Linked {
    std::vector<uint8_t> code;
    std::vector<std::vector<Patch>> patches;  // for each member, what to write over the original
  };
  // Only the members that are `used` get patches, or are called by the others.
  Linked link(uint64_t code_address, const std::vector<bool>& used) const;
  // False if the member refers to something more than 2 GiB from its copy.
  static bool can_reach(const Member& member, uint64_t code_address);

 private:
  std::vector<Member> members_;
  std::map<uint64_t, std::pair<uint64_t, size_t>> patched_ranges_;  // begin: end and member
  uint64_t bytes_ = 0;
};

// True if the instruction's place in the original holds a trap and nothing else.
bool is_trap_in_original(const FunctionCopy& copy, int instruction);

}  // namespace rafter::profile::x86
