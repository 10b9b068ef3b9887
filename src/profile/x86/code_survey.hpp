#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/x86/branch_index.hpp"
#include "profile/x86/jump_tables.hpp"

namespace rafter::profile::x86 {

// Which bytes of a function are instructions, and every way in which control reaches them.
struct CodeSurvey {
  std::map<uint64_t, Instruction> instructions;
  std::map<uint64_t, Entry> entries;
  std::set<uint64_t> calls_without_return;
  std::vector<LandingPad> landing_pads;
  IndirectJumps indirect_jumps;
  std::optional<std::string> uncountable;
};

CodeSurvey survey_code(Module& module, std::span<const AddressRange> parts, const BranchIndex& branches);

}  // namespace rafter::profile::x86
