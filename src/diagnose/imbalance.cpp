// Threads or ranks that wait for the one with the most work.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "diagnose/rules.hpp"
#include "diagnose/threads.hpp"
#include "diagnose/time_model.hpp"
#include "diagnose/wording.hpp"
#include "schema/rates.hpp"

namespace rafter::diagnose {
namespace {

std::optional<Advice> imbalance_of_ranks(const Subject& row) {
  const RankSpread& spread = *row.loop.ranks;
  if (!is_costly_imbalance(spread, row.profile.total)) return std::nullopt;
  // Ranks that are busy with other rows meanwhile have another job, not less work.
  const int ranks = row.profile.ranks ? row.profile.ranks->profiled : spread.count;
  double busy_seconds = 0;
  for (const Loop& loop : row.profile.loops) busy_seconds += loop.ranks ? loop.ranks->mean_seconds : 0;
  const double idle_seconds = row.profile.total.seconds - busy_seconds;
  const double excess_seconds = spread.greatest_seconds - spread.mean_seconds;
  if (idle_seconds < excess_seconds / 2) return std::nullopt;
  double speedup =
      spread.greatest_seconds / (spread.greatest_seconds - std::min(excess_seconds, idle_seconds));
  if (row.loop.placement) speedup = speedup_with_threads(row, speedup);
  return Advice{
      .evidence = fmt::format("{} takes {} on rank {} and {} on rank {}, with a mean of {} over {} ranks.",
                              where(row.loop), format_seconds(spread.greatest_seconds), spread.greatest_rank,
                              format_seconds(spread.least_seconds), spread.least_rank,
                              format_seconds(spread.mean_seconds), ranks),
      .change = "Balance the ranks: give each the same share of its work.",
      .speedup = speedup};
}

// A thread that waits for lines in another's cache takes longer over the same work.
bool is_stalled(const Subject& row) {
  constexpr double stalled_cpi = 1.5;
  return cycles_per_instruction(row.loop, row.machine) > stalled_cpi &&
         limits_of(row).seconds() < 0.4 * row.loop.seconds;
}

std::optional<Advice> imbalance_of_threads(const Subject& row) {
  const auto& spread = row.loop.thread_spread;
  if (!spread || spread->count < 2 || !row.loop.placement || is_installed_code(row.loop) || is_stalled(row))
    return std::nullopt;
  const int team = std::min(idle_team_size(row.profile), spread->count);
  // One thread is in the row nearly all the time that any is, by more than the samples' luck.
  const double excess = spread->greatest_seconds / (row.loop.thread_seconds / team);
  const double luck = 3 / std::sqrt(static_cast<double>(row.loop.samples) / team);
  if (team < spread->count || spread->greatest_seconds < 0.8 * row.loop.seconds || excess < 1.2 + luck)
    return std::nullopt;
  return Advice{
      .evidence =
          fmt::format("{} keeps {} of {} threads busy: the busiest is in it for {}, and the idlest for {}.",
                      where(row.loop), format_number(row.loop.concurrency()), team,
                      format_seconds(spread->greatest_seconds), format_seconds(spread->least_seconds)),
      .change =
          "Hand out the iterations of its parallel loop in small chunks, as OpenMP's schedule(dynamic) does.",
      .speedup = speedup_with_threads(row, team / row.loop.concurrency())};
}

}  // namespace

std::optional<Advice> imbalance(const Subject& row) {
  return row.loop.ranks && (row.loop.ranks->count > 1 || row.loop.ranks->least_seconds == 0)
             ? imbalance_of_ranks(row)
             : imbalance_of_threads(row);
}

}  // namespace rafter::diagnose
