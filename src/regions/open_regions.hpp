#pragma once

#include <sys/types.h>

#include <vector>

#include "regions/layout.hpp"

namespace rafter::regions {

// The regions that a thread was in at one moment.
struct OpenRegions {
  std::vector<NameId> own;
  // Those of its process's main thread, if it is an OpenMP worker or never names a region itself.
  std::vector<NameId> helped;
  bool is_known = true;  // false: calls came so fast that the moment was overwritten before Rafter looked

  auto operator<=>(const OpenRegions&) const = default;
};

// `time_seconds` is of the recent past, on the clock of `now_seconds`.
OpenRegions open_regions(const Shared& shared, pid_t process, pid_t thread, double time_seconds);

}  // namespace rafter::regions
