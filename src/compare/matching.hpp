#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "schema/profile.hpp"

namespace rafter::compare {

// What says that two rows are the same loop, the weakest first.
enum class MatchBasis {
  work,      // their counts, or their address in stripped code
  file,      // their file, and their line or counts: the function was renamed
  function,  // their function: the file was renamed, or is not known
  source,    // their function and file
};

constexpr auto names_of(MatchBasis) { return std::array{"work", "file", "function", "source"}; }

// One loop in two profiles, which must outlive it. A loop that is new or gone has one side only.
struct LoopPair {
  const Loop* before = nullptr;
  const Loop* after = nullptr;
  std::optional<MatchBasis> basis;

  bool is_matched() const { return before != nullptr && after != nullptr; }
  const Loop& latest() const { return after != nullptr ? *after : *before; }
};

// Matching takes quadratic time.
inline constexpr size_t most_matched_loops = 1000;

// Throws UserError for more than that.
void check_can_match(std::span<const Loop> loops);

// Every row of either side is in exactly one pair.
std::vector<LoopPair> match_loops(std::span<const Loop> before, std::span<const Loop> after);

// The last part of the path of a row's source file, since build folders differ. Empty if it is not known.
std::string source_file_name(const Loop& loop);

}  // namespace rafter::compare
