#include "profile/rows/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace rafter::profile {
namespace {

constexpr double deviations_at_95 = 2;

double squared(double value) { return value * value; }

// What a cycle's markers say of the row's progress in the native window.
struct Reading {
  double progress = 0;
  double wobble = 0;  // the share by which it may be off
};

std::optional<Reading> reading_of(const UnitProgress& progress) {
  constexpr double least_marked_share = 0.7;
  if (progress.markers <= 0 || progress.with_marker < least_marked_share * progress.counted)
    return std::nullopt;
  return Reading{progress.native * (progress.counted > 0 ? progress.counted / progress.with_marker : 1),
                 progress.native > 0 ? progress.doubt / progress.native : 0};
}

class Extrapolator {
 public:
  Extrapolator(std::span<const RowCycle> cycles, Slowdown expected, double sample_seconds)
      : cycles_(cycles), expected_(expected), sample_seconds_(sample_seconds) {
    for (const RowCycle& cycle : cycles) {
      counted_ += cycle.progress.counted;
      counted_seconds_ += cycle.counted_seconds;
      native_seconds_ += cycle.marked_seconds + cycle.blind_seconds;
    }
  }

  std::optional<Extrapolation> run() {
    constexpr double fewest_samples = 5, most_unseen_samples = 20;
    if (counted_ <= 0) return std::nullopt;
    if (counted_seconds_ >= fewest_samples * sample_seconds_) return by_markers_and_time();
    if (native_seconds_ > most_unseen_samples * sample_seconds_) return std::nullopt;
    return by_markers_alone();
  }

 private:
  Extrapolation by_markers_alone() const {
    std::vector<double> native;
    double variance = squared(counted_ * 0.1);
    for (const RowCycle& cycle : cycles_) {
      const Reading reading =
          reading_of(cycle.progress).value_or(Reading{cycle.progress.counted * cycle.native_per_counted, 1});
      native.push_back(reading.progress);
      variance += squared(reading.progress * reading.wobble);
    }
    return result(native, variance, expected_);
  }

  Extrapolation by_markers_and_time() {
    find_rates();
    const Slowdown slowdown = find_slowdown();
    const auto [scatter, counted_windows] = scatter_of_rates();
    std::vector<double> native;
    double by_time = 0, variance = 0;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      const auto reading = plausible_reading(i, slowdown.factor);
      constexpr double steady_wobble = 0.05;
      const bool trusts_marker = reading && reading->wobble <= std::max(scatter, steady_wobble);
      const double seconds = cycles_[i].blind_seconds + (trusts_marker ? 0 : cycles_[i].marked_seconds);
      const double timed = seconds * rates_[i] * slowdown.factor;
      by_time += timed;
      variance += squared(timed * scatter);
      native.push_back(timed + (trusts_marker ? reading->progress : 0));
      if (trusts_marker) variance += squared(reading->progress * reading->wobble) / 2;
    }
    // These two errors are the same in every window.
    variance += squared(by_time) *
                (squared(scatter) / counted_windows + squared(slowdown.deviation / slowdown.factor));
    return result(native, variance, slowdown);
  }

  Extrapolation result(const std::vector<double>& native, double variance, Slowdown slowdown) const {
    double all = 0, stretch_all = 0, stretch_counted = 0;
    std::vector<double> local_factors;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      all += cycles_[i].progress.counted + native[i];
      stretch_all += cycles_[i].progress.counted + native[i];
      stretch_counted += cycles_[i].progress.counted;
      const bool ends_stretch = i + 1 == cycles_.size() || (!rates_.empty() && rates_[i + 1] != rates_[i]);
      if (!ends_stretch) continue;
      local_factors.resize(i + 1, stretch_counted > 0 ? stretch_all / stretch_counted : 1);
      stretch_all = stretch_counted = 0;
    }
    // A run's first and last moments are known to a sample or two.
    const double edges =
        2 * sample_seconds_ / std::max(counted_seconds_ + native_seconds_, 4 * sample_seconds_);
    return {all / counted_, deviations_at_95 * std::sqrt(variance / squared(all) + squared(edges)), slowdown,
            local_factors};
  }

  // The counted rate around each cycle, from stretches just long enough to hold it to a tenth.
  void find_rates() {
    const double least_seconds = 100 * sample_seconds_;
    double counted = 0, seconds = 0, seconds_left = counted_seconds_;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      counted += cycles_[i].progress.counted;
      seconds += cycles_[i].counted_seconds;
      seconds_left -= cycles_[i].counted_seconds;
      if (i + 1 < cycles_.size() && (seconds < least_seconds || seconds_left < least_seconds / 2)) continue;
      rates_.resize(i + 1, counted / seconds);
      counted = seconds = 0;
    }
  }

  // The share by which one window's rate strays, and how many windows' worth were counted.
  std::pair<double, double> scatter_of_rates() const {
    double residuals = 0, squares = 0;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      residuals += squared(cycles_[i].progress.counted - rates_[i] * cycles_[i].counted_seconds);
      squares += squared(cycles_[i].progress.counted);
    }
    // Very few windows cannot show their own scatter.
    const double windows = squared(counted_) / squares;
    return {std::sqrt(residuals / squares + squared(0.2 / windows)), windows};
  }

  // A marker may stand for other work in the native window than on either side of it. The time then shows it.
  std::optional<Reading> plausible_reading(size_t index, double slowdown) const {
    const auto reading = reading_of(cycles_[index].progress);
    if (!reading || rates_[index] <= 0) return std::nullopt;
    const double expected_seconds = reading->progress / rates_[index] / slowdown;
    const auto [less, more] = std::minmax(expected_seconds, cycles_[index].marked_seconds);
    constexpr double most_change = 2.5;
    return more > most_change * less && more - less > 3 * std::sqrt(more * sample_seconds_) ? std::nullopt
                                                                                            : reading;
  }

  // Mantel and Haenszel's ratio of rates, which compares each native window with its own counted one.
  Slowdown find_slowdown() const {
    std::vector<std::pair<double, double>> terms;
    double native = 0, counted = 0, counted_squares = 0;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      const RowCycle& cycle = cycles_[i];
      const double seconds = cycle.counted_seconds + cycle.marked_seconds;
      const auto reading = plausible_reading(i, expected_.factor);
      constexpr double most_wobble = 0.35;
      if (!reading || reading->wobble > most_wobble || seconds <= 0 || cycle.native_per_counted <= 0)
        continue;
      // By time, so that a fast phase weighs no more than a slow one.
      const double weight = 1 / (seconds * rates_[i]);
      const auto& term = terms.emplace_back(weight * reading->progress * cycle.counted_seconds,
                                            weight * cycle.progress.counted * cycle.marked_seconds);
      native += term.first;
      counted += term.second;
      counted_squares += squared(term.second);
    }
    constexpr double fewest_windows = 2.5;
    const double windows = counted > 0 ? squared(counted) / counted_squares : 0;
    if (windows < fewest_windows || native <= 0) return expected_;
    const double measured = native / counted;
    double residuals = 0;
    for (const auto& [its_native, its_counted] : terms)
      residuals += squared(its_native - measured * its_counted);
    const double variance = residuals / squared(counted) * windows / (windows - 2);
    const double trust = squared(expected_.deviation) / (squared(expected_.deviation) + variance);
    return {std::lerp(expected_.factor, measured, trust), std::sqrt(trust * variance)};
  }

  std::span<const RowCycle> cycles_;
  Slowdown expected_;
  double sample_seconds_;
  double counted_ = 0;
  double counted_seconds_ = 0;
  double native_seconds_ = 0;
  std::vector<double> rates_;  // for each cycle
};

}  // namespace

std::optional<Extrapolation> extrapolate(std::span<const RowCycle> cycles, Slowdown expected,
                                         double sample_seconds) {
  return Extrapolator(cycles, expected, sample_seconds).run();
}

}  // namespace rafter::profile
