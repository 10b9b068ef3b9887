#pragma once

#include <functional>
#include <vector>

#include "profile/rows/sample_log.hpp"

namespace rafter::profile {

// Two samples on different CPUs count as simultaneous within this time.
inline constexpr double simultaneous_seconds = 25e-6;

// A row's samples.
struct RowMoments {
  std::vector<SampleLog::Moment> moments;  // in order of time
  // Of the simultaneous pairs of samples, each counted from both sides: those with this side in the row,
  // and those with both.
  int pairs = 0;
  int pairs_within_row = 0;
};

// Sorts a timeline into rows. `row_of` gives null for a sample in none.
void divide_moments(const std::deque<SampleLog::Moment>& timeline,
                    const std::function<RowMoments*(const SampleLog::Moment&)>& row_of);

// The mean number of threads in a row while any is. See docs/method.md.
double estimate_concurrency(const RowMoments& row);

}  // namespace rafter::profile
