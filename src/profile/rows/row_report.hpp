#pragma once

#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"
#include "profile/traffic/traffic_log.hpp"
#include "schema/profile.hpp"

namespace rafter::profile {

// Fills in the profile's loops, its user-mode rows in `other`, and the totals of time and work.
// Without `counted`, the profile's total must say why there are no counts.
// `unsampled_seconds` is user-mode time that no sample stands for.
// Gives the thread seconds that were added to the rows for their work in bursts.
double report_rows(TimedCode& code, RowCounts* counted, const TrafficLog& traffic, double unsampled_seconds,
                   Profile& profile);

}  // namespace rafter::profile
