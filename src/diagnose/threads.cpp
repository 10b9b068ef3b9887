#include "diagnose/threads.hpp"

#include <algorithm>
#include <cmath>

#include "diagnose/time_model.hpp"
#include "schema/rates.hpp"

namespace rafter::diagnose {

int idle_team_size(const Profile& profile) {
  constexpr double noise = 1.1;
  // Each row of a merged profile has its slowest rank's time, so their sum says nothing.
  if (!profile.ranks && overlap_of_rows(profile) > noise) return 1;
  const int processes = profile.ranks ? std::max(profile.ranks->profiled / profile.ranks->nodes, 1) : 1;
  const bool threads_wait = std::ranges::any_of(profile.other, [&](const OtherRow& row) {
    return row.kind == OtherKind::openmp_wait && time_share(row.thread_seconds, profile.total) > 0.1;
  });
  int team = 1;
  for (const Loop& loop : profile.loops) {
    const double together = loop.concurrency_per_node() / processes;
    if (!loop.thread_spread || time_share(loop.thread_seconds, profile.total) < 0.02 ||
        (together < noise && !threads_wait))
      continue;
    // Threads that come and go are more than ever ran at once.
    const bool threads_last = loop.thread_spread->greatest_seconds > loop.seconds / 2;
    team = std::max(team, threads_last ? loop.thread_spread->count : static_cast<int>(std::lround(together)));
  }
  return std::clamp(profile.machine.threads / processes, 1, team);
}

double speedup_with_threads(const Subject& row, double factor) {
  Loop wider = row.loop;
  wider.thread_seconds *= factor;
  const Subject after(wider, row.profile);
  const Limits limits = limits_of(row);
  const double traffic = std::min(limits.traffic_seconds(), row.loop.seconds);
  double later_traffic = 0;
  for (const auto& [level, seconds] : limits.level_seconds) {
    const double byte_seconds = traffic_seconds(row, level, 1);
    if (level != Level::l1 && byte_seconds > 0)
      later_traffic = std::max(later_traffic,
                               std::min(seconds, traffic) * traffic_seconds(after, level, 1) / byte_seconds);
  }
  return row.loop.seconds /
         overlapped_seconds(core_seconds_within(row.loop.seconds, traffic) / factor, later_traffic);
}

}  // namespace rafter::diagnose
