#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compare/matching.hpp"
#include "schema/profile.hpp"

namespace rafter::compare {

// What changed from one profile to another. It refers to both.
struct Comparison {
  const Profile* before = nullptr;
  const Profile* after = nullptr;
  // Each whole run as one row: its wall time, all that was counted, and the traffic of its rows.
  Loop total_before;
  Loop total_after;
  std::vector<LoopPair> loops;     // by the longer of their two times, longest first
  bool related = true;             // false: they seem to be of different programs
  std::vector<std::string> notes;  // whole sentences that qualify the result

  LoopPair total() const { return {&total_before, &total_after}; }
};

Comparison compare_profiles(const Profile& before, const Profile& after);

// The time before over the time after. Empty unless both are known.
std::optional<double> speedup(const LoopPair& pair);

// The findings of one side whose kind the other lacks.
std::vector<Finding> findings_that_went(const LoopPair& pair);
std::vector<Finding> findings_that_came(const LoopPair& pair);

// The counts and traffic of those rows that have them, with the error of the sum.
Loop sum_of(std::span<const Loop* const> loops);

}  // namespace rafter::compare
