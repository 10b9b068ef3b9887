#pragma once

#include <map>
#include <optional>
#include <string>

#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// The counts of the second run, held against the samples of the first.
class CountedCode {
 public:
  CountedCode(TimedCode& code, const CountRequest& request, Counts counts);

  // Nothing if the function was counted throughout.
  std::optional<std::string> why_not_counted(const Function& function) const;
  // Of the functions that were.
  std::map<RowId, Work> work_by_row() const;

  // Why the time of a stack and the counts may describe different work, if there is a sign that they do.
  std::optional<std::string> doubt_about(size_t stack);

 private:
  const FunctionCounts* counts_of(const Function& function) const;
  std::optional<std::string> doubt_from_loops(const Frame& frame);
  std::optional<std::string> doubt_from_time(const Frame& sampled);

  struct Timed {
    uint64_t samples = 0;
    double seconds = 0;
  };

  TimedCode& code_;
  Counts counts_;
  std::map<const Function*, size_t> index_of_;
  std::map<std::pair<const Function*, RowId>, Timed> first_run_;
};

}  // namespace rafter::profile
