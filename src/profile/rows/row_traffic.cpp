#include "profile/rows/row_traffic.hpp"

#include "profile/rows/row_streams.hpp"

namespace rafter::profile {
namespace {

SiteTally sum_of(const SiteTallies& tallies) {
  SiteTally sum;
  for (const auto& [site, tally] : tallies) sum.add(tally);
  return sum;
}

// The most data whose doubt is small, or else that with the least doubt.
SiteTallies surest_of(const std::array<SiteTallies, 3>& by_warmth, size_t caches) {
  constexpr uint64_t least_bytes = 100'000;
  SiteTallies pooled, surest;
  double least_doubt = INFINITY;
  for (const Warmth warmth : {warm, quiet, cold}) {
    for (const auto& [site, tally] : by_warmth[warmth]) pooled[site].add(tally);
    const SiteTally sum = sum_of(pooled);
    if (sum.core_bytes < least_bytes && !(warmth == cold && surest.empty())) continue;
    const cachesim::Crossing& last = sum.crossings[caches - 1];
    const uint64_t negligible_bytes = sum.core_bytes / 20;
    constexpr double small_doubt = 0.02;
    const double doubt =
        std::max(static_cast<double>(last.guessed_read) /
                     static_cast<double>(last.read + last.guessed_read + 1 + negligible_bytes),
                 small_doubt);
    if (doubt > least_doubt) continue;
    least_doubt = doubt;
    surest = pooled;
  }
  return surest;
}

}  // namespace

Traffic traffic_of(const cachesim::Crossings& crossings, size_t caches, double scale) {
  const auto scaled = [&](uint64_t bytes) {
    return static_cast<uint64_t>(static_cast<double>(bytes) * scale);
  };
  Traffic traffic;
  for (size_t cache = 0; cache < caches; ++cache) {
    const auto [read, written, guessed_read, guessed_written] = crossings[cache];
    traffic.levels[level_behind(cache, caches)] = {scaled(read + guessed_read / 2),
                                                   scaled(written + guessed_written / 2),
                                                   scaled((guessed_read + guessed_written) / 2)};
  }
  return traffic;
}

RowTraffic::RowTraffic(RowMap& rows, const TrafficLog& log) : rows_(rows), log_(log) {
  const auto owner_of = [&](SiteId site) {
    return site == no_site ? no_index
                           : rows.rows_of(*log.sites[site].function).owners[log.sites[site].instruction];
  };
  for (const Warmth warmth : {cold, quiet, warm}) {
    for (const auto& [source, tally] : log.tallies[warmth]) {
      const TraceSite& site = log.sites[source.first];
      const RowId row = rows.rows_of(*site.function).row_of(site.instruction, owner_of(source.second));
      tallies_[row][warmth][source.first].add(tally);
    }
  }
}

void RowTraffic::describe(RowId row, bool with_streams, Loop& loop) const {
  if (log_.caches.empty() || !loop.work || loop.kind == RowKind::interpreter) {
    loop.no_traffic_reason = log_.caches.empty() ? "the caches were not simulated"
                             : !loop.work        ? "it was not counted"
                                                 : "an interpreter's own code is not traced";
    return;
  }
  const auto found = tallies_.find(row);
  const SiteTallies tallies =
      found == tallies_.end() ? SiteTallies{} : surest_of(found->second, log_.caches.size());
  const SiteTally sum = sum_of(tallies);
  const auto all_bytes = static_cast<double>(loop.work->core_bytes()),
             traced_bytes = static_cast<double>(sum.core_bytes);
  constexpr double least_bytes = 20'000;
  if (traced_bytes < std::min(least_bytes, all_bytes / 2)) {
    loop.no_traffic_reason = "too little of it ran during the bursts of tracing; a longer run would tell";
    return;
  }
  const double scale = traced_bytes > 0 ? all_bytes / traced_bytes : 0;
  loop.traffic = traffic_of(sum.crossings, log_.caches.size(), scale);
  loop.traffic->traced_share = scale > 1 ? 1 / scale : 1;
  if (with_streams) loop.streams = find_streams(tallies, scale, log_, rows_);
}

}  // namespace rafter::profile
