#pragma once

#include "profile/profiler.hpp"
#include "profile/recording.hpp"
#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"
#include "profile/traffic/traffic_log.hpp"

namespace rafter::profile {

// The profile of a recording, whose samples `code` describes. Without `counts`, the reason must be given.
Profile summarise(const RunOptions& options, SamplerKind sampler, const Recording& recording, TimedCode& code,
                  RowCounts* counts, const TrafficLog& traffic, std::optional<std::string> no_counts_reason);

// Set if there are too few samples to count anything by.
std::optional<std::string> why_too_short(const SampleLog& log);

}  // namespace rafter::profile
