#pragma once

#include <functional>

#include "profile/recording.hpp"
#include "profile/regions/region_watch.hpp"
#include "profile/rows/row_counts.hpp"
#include "profile/rows/timed_code.hpp"

namespace rafter::profile {

// Makes the profile of a recording. The counts may be null.
using Summariser = std::function<Profile(const Recording&, TimedCode&, RowCounts*)>;

struct PartsWanted {
  const RegionWatch& watch;
  const std::optional<Limit>& limit;
  bool is_one_of_several = false;  // it has only the regions of the processes that its samples show
};

// The profile with its regions, and limited to a region or a function if that is asked for.
Profile summarise_parts(const PartsWanted& wanted, const Recording& recording, TimedCode& code,
                        RowCounts* counts, const Summariser& summarise);

}  // namespace rafter::profile
