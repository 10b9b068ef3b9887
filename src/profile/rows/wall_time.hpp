#pragma once

#include <span>

#include "profile/rows/sample_log.hpp"

namespace rafter::profile {

// The mean number of threads in a row while any is, from its samples in order of time. See docs/method.md.
double estimate_concurrency(std::span<const SampleLog::Moment> moments);

}  // namespace rafter::profile
