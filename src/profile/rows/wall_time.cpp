#include "profile/rows/wall_time.hpp"

#include <cmath>
#include <set>
#include <unordered_map>

namespace rafter::profile {
namespace {

using Moment = SampleLog::Moment;
using LaneOf = int64_t (*)(const Moment&);

// One thread's or one CPU's share of a window.
struct Lane {
  double seconds = 0;
  double last_time_seconds = 0;
  int visits = 0;

  void add(const Moment& moment) {
    if (visits == 0 || moment.time_seconds - last_time_seconds > 1.5 * moment.seconds) ++visits;
    seconds += moment.seconds;
    last_time_seconds = moment.time_seconds;
  }
};

std::vector<std::span<const Moment>> windows_of(std::span<const Moment> moments, double window_seconds) {
  std::vector<std::span<const Moment>> windows;
  while (!moments.empty()) {
    const double window = std::floor(moments.front().time_seconds / window_seconds);
    const auto end = std::ranges::find_if(moments, [&](const Moment& moment) {
      return std::floor(moment.time_seconds / window_seconds) > window;
    });
    windows.emplace_back(moments.begin(), end);
    moments = {end, moments.end()};
  }
  return windows;
}

// The largest of many noisy values is too large, so take the mean of those that sampling cannot tell from it.
double busiest_seconds(std::span<const Moment> window, LaneOf lane_of, size_t lane_count) {
  std::unordered_map<int64_t, Lane> lanes;
  for (const Moment& moment : window) lanes[lane_of(moment)].add(moment);
  const Lane& busiest =
      std::ranges::max_element(lanes, {}, [](const auto& lane) { return lane.second.seconds; })->second;
  // The range of n equal lanes grows as the root of log n; each visit adds up to one sample's variance.
  const double deviations = 1.5 + 1.5 * std::sqrt(2 * std::log(lane_count));
  const double least_seconds =
      busiest.seconds - deviations * std::sqrt(busiest.visits) * window.front().seconds;
  double sum = 0;
  size_t count = least_seconds <= 0 ? lane_count - lanes.size() : 0;
  for (const auto& [name, lane] : lanes) {
    if (lane.seconds < least_seconds) continue;
    sum += lane.seconds;
    ++count;
  }
  return sum / static_cast<double>(count);
}

// The busiest lane of each window is a lower bound. Long windows make it exact for threads that enter
// together, however briefly, and short ones for threads that take turns. CPUs as lanes make it exact for
// threads that share them, and threads as lanes for those that move between them.
double wall_seconds(std::span<const Moment> second) {
  double seconds = 0;
  for (const LaneOf lane_of : {+[](const Moment& moment) { return int64_t{moment.thread}; },
                               +[](const Moment& moment) { return int64_t{moment.cpu}; }}) {
    std::set<int64_t> lanes;
    for (const Moment& moment : second) lanes.insert(lane_of(moment));
    for (const double window_seconds : {1.0, 1.0 / 8, 1.0 / 64, 1.0 / 256}) {
      double sum = 0;
      for (const auto window : windows_of(second, window_seconds))
        sum += busiest_seconds(window, lane_of, lanes.size());
      seconds = std::max(seconds, sum);
    }
  }
  return seconds;
}

// Threads whose turns are shorter than any window meet in the row less often than chance would have them.
// Gives how many others a thread then meets there, or nothing if they show no sign of avoiding each other.
std::optional<double> company_when_taking_turns(const RowMoments& row) {
  double others = 0, by_chance = 0, met = 0;
  for (const auto window : windows_of(row.moments, 1)) {
    std::set<uint32_t> cpus;
    for (size_t i = 0; i < window.size(); ++i) {
      cpus.insert(window[i].cpu);
      const double reach_seconds = window[i].time_seconds + window[i].seconds / 2;
      for (size_t j = i + 1; j < window.size() && window[j].time_seconds < reach_seconds; ++j) {
        if (window[j].cpu != window[i].cpu) met += 2;
      }
    }
    const auto samples = static_cast<double>(window.size()), lanes = static_cast<double>(cpus.size());
    const double ticks =
        1 + (window.back().time_seconds - window.front().time_seconds) / window.front().seconds;
    others += samples * (lanes - 1);
    by_chance += samples * (lanes - 1) * std::min(samples / lanes / ticks, 1.0);
  }
  if (others == 0) return std::nullopt;
  const auto is_far_below = [](double seen, double expected) {
    return seen < expected / 2 && seen < expected - 2.5 * std::sqrt(2 * expected);
  };
  const auto samples = static_cast<double>(row.moments.size());
  // Simultaneous samples resolve shorter turns, but exist only where the waiting threads spin.
  if (is_far_below(row.pairs_within_row, row.pairs * by_chance / others))
    return others / samples * row.pairs_within_row / row.pairs;
  if (is_far_below(met, by_chance)) return met / samples;
  return std::nullopt;
}

}  // namespace

void divide_moments(const std::deque<Moment>& timeline,
                    const std::function<RowMoments*(const Moment&)>& row_of) {
  const Moment* previous = nullptr;
  for (const Moment& moment : timeline) {
    RowMoments* row = row_of(moment);
    if (row) row->moments.push_back(moment);
    if (previous && previous->cpu != moment.cpu &&
        moment.time_seconds - previous->time_seconds < simultaneous_seconds) {
      RowMoments* other = row_of(*previous);
      if (row) ++row->pairs;
      if (other) ++other->pairs;
      if (row && row == other) row->pairs_within_row += 2;
    }
    previous = &moment;
  }
}

double estimate_concurrency(const RowMoments& row) {
  double thread_seconds = 0;
  for (const Moment& moment : row.moments) thread_seconds += moment.seconds;
  double seconds = 0;
  for (const auto second : windows_of(row.moments, 1)) seconds += wall_seconds(second);
  const double together = seconds > 0 ? std::max(thread_seconds / seconds, 1.0) : 1;
  const auto company = company_when_taking_turns(row);
  return company ? std::min(together, 1 + *company) : together;
}

}  // namespace rafter::profile
