#pragma once

#include <map>
#include <optional>
#include <string>

#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// The counts of the second run, held against the samples of the first.
class CountedCode : public RowCounts {
 public:
  CountedCode(TimedCode& code, const CountRequest& request, Counts counts);

  std::optional<std::string> why_not_counted(const Function& function) const override;
  std::map<RowId, RowWork> work_by_row(std::span<const Charge> charges) override;
  std::string why_no_work() const override { return "it did not run in the second run"; }
  std::optional<std::string> doubt_about(size_t stack) override;
  bool is_estimate() const override { return false; }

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
