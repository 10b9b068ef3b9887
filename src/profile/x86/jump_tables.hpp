#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "profile/x86/decoded.hpp"

namespace rafter::profile::x86 {

// An address that an instruction loads or indexes from: it may be a table, or a label for a computed goto.
std::optional<uint64_t> address_taken_by(const ElfImage& image, const Decoded& decoded);

enum class TableEntry { target, elsewhere, invalid };
using JudgeEntry = std::function<TableEntry(uint64_t address)>;

// Reads offsets from the table's start, or else pointers, up to `limit` or the first invalid one.
std::vector<uint64_t> read_jump_table(const ElfImage& image, uint64_t table, uint64_t limit,
                                      const JudgeEntry& judge);

struct IndirectJumps {
  // By the jump's address. None for a jump that leaves the function, or whose table was not found.
  std::map<uint64_t, std::vector<uint64_t>> targets_of;
  std::set<uint64_t> all_targets;
  bool has_unexplained_jump = false;
};

// Takes every address that the function mentions for a possible table, so it errs toward too many targets.
IndirectJumps find_indirect_jumps(Module& module, std::span<const AddressRange> parts);

}  // namespace rafter::profile::x86
