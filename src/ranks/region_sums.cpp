#include "ranks/region_sums.hpp"

#include <algorithm>
#include <limits>

namespace rafter::ranks {
namespace {

void add_declared(const DeclaredWork& declared, std::optional<DeclaredWork>& sum) {
  if (!sum) {
    sum = declared;
    return;
  }
  for (const auto count : {&DeclaredWork::flops, &DeclaredWork::bytes})
    (*sum).*count += std::min(declared.*count, std::numeric_limits<uint64_t>::max() - (*sum).*count);
  sum->precision = std::min(sum->precision, declared.precision);
  if (sum->level != declared.level) sum->level.reset();
}

}  // namespace

void RegionSums::add(const Turn& turn, std::span<const Region> regions) {
  for (const Region& region : regions) {
    Sum& sum = sums_[region.name()];
    const Loop& row = region.row;
    sum.region.calls += region.calls;
    sum.region.unfinished_calls += region.unfinished_calls;
    sum.region.row.samples += row.samples;
    sum.region.row.thread_seconds += row.thread_seconds;
    sum.nodes.insert(turn.node);
    sum.spread.add(turn, row.seconds);
    sum.counted.add(region.counted, region.count_error);
    sum.traffic.add(row);
    if (region.declared) add_declared(*region.declared, sum.region.declared);
    if (!region.counted) {
      sum.uncounted_seconds += row.thread_seconds;
      sum.region.no_counts_reason = region.no_counts_reason;
    }
    // A rank without work of its own spoils nothing: one rank may declare the work of all.
    if (row.no_rate_reason && row.work) sum.rateless_seconds += row.thread_seconds;
    if (row.no_rate_reason && (row.work || !sum.region.row.no_rate_reason))
      sum.region.row.no_rate_reason = row.no_rate_reason;
  }
}

std::vector<Region> RegionSums::result(std::span<const int> rank_of_turn) const {
  constexpr double negligible_share = 0.05;
  std::vector<Region> regions;
  for (const auto& [name, sum] : sums_) {
    Region& region = regions.emplace_back(sum.region);
    Loop& row = region.row;
    row.place = {name};
    row.ranks = sum.spread.result(rank_of_turn, static_cast<int>(sum.nodes.size()));
    row.seconds = row.ranks->greatest_seconds;
    if (sum.counted.work() && sum.uncounted_seconds <= negligible_share * row.thread_seconds) {
      region.counted = sum.counted.work();
      region.count_error = sum.counted.error();
      region.no_counts_reason.reset();
    }
    region.choose_work();
    if (region.counted && !region.declared) sum.traffic.write_to(row);
    if (row.work && row.seconds > 0 && sum.rateless_seconds <= negligible_share * row.thread_seconds)
      row.no_rate_reason.reset();
  }
  std::ranges::sort(regions, std::greater{}, [](const Region& region) { return region.row.seconds; });
  constexpr size_t most_regions = 1000;
  regions.resize(std::min(regions.size(), most_regions));
  return regions;
}

}  // namespace rafter::ranks
