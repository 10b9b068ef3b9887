#pragma once

#include "profile/regions/region_watch.hpp"
#include "profile/regions/row_parts.hpp"

namespace rafter::profile {

// The stacks of one region.
struct RegionStacks {
  StackShares all;
  StackShares helping;  // those of threads that had not entered it themselves
  StackShares paused;   // of the others: those taken while the regions' clock stood still
};

// By the region's name.
std::map<std::string, RegionStacks> stacks_of_regions(const SampleLog& log, const RegionWatch& watch);

// Fills in the regions of a profile that is otherwise complete, with notes on their faults.
void report_regions(const regions::Recorded& recorded, const std::map<std::string, RegionStacks>& stacks,
                    const SampleLog& log, const RowDivider& divider, Profile& profile);

}  // namespace rafter::profile
