#include "profile/rows/wall_time.hpp"

#include <cmath>
#include <unordered_map>

namespace rafter::profile {
namespace {

using Moment = SampleLog::Moment;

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
using Lanes = std::unordered_map<int64_t, Lane>;

// The largest of many noisy values is too large, so take the mean of those that sampling cannot tell from it.
double busiest_seconds(const Lanes& lanes, double sample_seconds) {
  const Lane& busiest =
      std::ranges::max_element(lanes, {}, [](const auto& lane) { return lane.second.seconds; })->second;
  const double noise_seconds = 3 * std::sqrt(busiest.visits) * sample_seconds;
  double sum = 0;
  int count = 0;
  for (const auto& [name, lane] : lanes) {
    if (lane.seconds < busiest.seconds - noise_seconds) continue;
    sum += lane.seconds;
    ++count;
  }
  return sum / count;
}

// The larger of two lower bounds. The busiest lane is exact when threads enter together, however briefly.
// The time covered by samples is exact for long visits, and too large by up to a sample for each visit.
double wall_seconds(std::span<const Moment> window) {
  Lanes threads, cpus;
  double thread_seconds = 0, covered_seconds = 0, covered_until = 0;
  for (const Moment& moment : window) {
    threads[moment.thread].add(moment);
    cpus[moment.cpu].add(moment);
    thread_seconds += moment.seconds;
    covered_seconds += std::clamp<double>(moment.time_seconds - covered_until, 0, moment.seconds);
    covered_until = std::max(covered_until, moment.time_seconds);
  }
  const double sample_seconds = thread_seconds / static_cast<double>(window.size());
  for (const auto& [cpu, lane] : cpus) covered_seconds -= (lane.visits - 1) * sample_seconds;
  return std::max(
      {busiest_seconds(threads, sample_seconds), busiest_seconds(cpus, sample_seconds), covered_seconds});
}

}  // namespace

double estimate_concurrency(std::span<const Moment> moments) {
  constexpr double window_seconds = 1;
  double thread_seconds = 0, seconds = 0;
  for (const Moment& moment : moments) thread_seconds += moment.seconds;
  while (!moments.empty()) {
    const double end_seconds = moments.front().time_seconds + window_seconds;
    const auto end = std::ranges::find_if(
        moments, [&](const Moment& moment) { return moment.time_seconds >= end_seconds; });
    seconds += wall_seconds({moments.begin(), end});
    moments = {end, moments.end()};
  }
  return seconds > 0 ? std::max(thread_seconds / seconds, 1.0) : 1;
}

}  // namespace rafter::profile
