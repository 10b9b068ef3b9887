#include "profile/traffic/traffic_log.hpp"

namespace rafter::profile {

void SiteTally::add(const SiteTally& later) {
  accesses += later.accesses;
  core_bytes += later.core_bytes;
  examined += later.examined;
  splits += later.splits;
  falsely_shared += later.falsely_shared;
  const bool agrees = stride.vote(later.stride.value, later.regular_steps);
  if (agrees) regular_steps += later.regular_steps;
  if (!agrees && stride.value == later.stride.value) regular_steps = later.regular_steps;
  steps += later.steps;
  if (later.examined > 0) latest_address = later.latest_address;
  lowest_address = std::min(lowest_address, later.lowest_address);
  highest_address = std::max(highest_address, later.highest_address);
  for (size_t level = 0; level < reuse.size(); ++level) {
    crossings[level] += later.crossings[level];
    const ReuseTally& other = later.reuse[level];
    reuse[level].fetches += other.fetches;
    reuse[level].reuses += other.reuses;
    reuse[level].conflicts += other.conflicts;
    reuse[level].log_distances += other.log_distances;
    reuse[level].last_user.vote(other.last_user.value, other.last_user.lead);
  }
}

}  // namespace rafter::profile
