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

template <class Seconds>
double sum_over_windows(std::span<const Moment> moments, double window_seconds, Seconds seconds_of) {
  double sum = 0;
  while (!moments.empty()) {
    const double window = std::floor(moments.front().time_seconds / window_seconds);
    const auto end = std::ranges::find_if(moments, [&](const Moment& moment) {
      return std::floor(moment.time_seconds / window_seconds) > window;
    });
    sum += seconds_of(std::span(moments.begin(), end));
    moments = {end, moments.end()};
  }
  return sum;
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
      seconds =
          std::max(seconds, sum_over_windows(second, window_seconds, [&](std::span<const Moment> window) {
                     return busiest_seconds(window, lane_of, lanes.size());
                   }));
    }
  }
  return seconds;
}

}  // namespace

double estimate_concurrency(std::span<const Moment> moments) {
  double thread_seconds = 0;
  for (const Moment& moment : moments) thread_seconds += moment.seconds;
  const double seconds = sum_over_windows(moments, 1, wall_seconds);
  return seconds > 0 ? std::max(thread_seconds / seconds, 1.0) : 1;
}

}  // namespace rafter::profile
