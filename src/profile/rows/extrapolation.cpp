#include "profile/rows/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace rafter::profile {
namespace {

constexpr double deviations_at_95 = 2;
// Beyond this, a row that was hardly counted may have done anything.
constexpr double most_unseen_samples = 20;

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
    constexpr double fewest_samples = 5, ample_samples = 25;
    if (counted_ <= 0) return std::nullopt;
    if (counted_seconds_ < ample_samples * sample_seconds_ && do_markers_explain_time())
      return by_markers_alone();
    if (counted_seconds_ >= fewest_samples * sample_seconds_) return by_markers_and_time();
    if (native_seconds_ > most_unseen_samples * sample_seconds_) return std::nullopt;
    return by_markers_alone();
  }

 private:
  bool differ_by_chance(double seconds, double other_seconds) const {
    return std::abs(seconds - other_seconds) <=
           3 * std::sqrt(std::max(seconds, other_seconds) * sample_seconds_);
  }

  // They then tell far more than a rate from a handful of samples could.
  bool do_markers_explain_time() const {
    constexpr double most_wobble = 0.15, least_share = 0.6;
    double progress = 0, seconds = 0, marked_seconds = 0;
    for (const RowCycle& cycle : cycles_) {
      marked_seconds += cycle.marked_seconds;
      const auto reading = reading_of(cycle.progress);
      if (!reading || reading->wobble > most_wobble) continue;
      progress += reading->progress;
      seconds += cycle.marked_seconds;
    }
    const double to_explain =
        std::max(marked_seconds, native_seconds_ - most_unseen_samples * sample_seconds_);
    return progress > 0 && seconds >= least_share * to_explain &&
           differ_by_chance(counted_seconds_, seconds * counted_ / progress * expected_.factor);
  }

  Extrapolation by_markers_alone() const {
    double native = 0, variance = squared(counted_ * 0.1), blind_seconds = 0;
    for (const RowCycle& cycle : cycles_) {
      blind_seconds += cycle.blind_seconds;
      const double native_per_counted =
          cycle.all_counted_seconds > 0 ? cycle.all_marked_seconds / cycle.all_counted_seconds : 0;
      const Reading reading =
          reading_of(cycle.progress).value_or(Reading{cycle.progress.counted * native_per_counted, 1});
      native += reading.progress;
      variance += squared(reading.progress * reading.wobble);
    }
    // Before it turned hot, only its samples tell of it. One more in the divisor takes the bias out of a
    // quotient of such small counts.
    const double seen_seconds = counted_seconds_ + native_seconds_ - blind_seconds + sample_seconds_;
    const double unseen = (counted_ + native) * blind_seconds / seen_seconds;
    if (unseen > 0) variance += squared(unseen) * sample_seconds_ * (1 / blind_seconds + 1 / seen_seconds);
    // The markers run to the row's end, so only its start is in doubt.
    return result(native + unseen, variance, 1, expected_);
  }

  Extrapolation by_markers_and_time() {
    find_rates();
    const Slowdown slowdown = find_slowdown();
    const auto [scatter, counted_windows] = scatter_of_rates();
    double by_markers = 0, by_time = 0, variance = 0;
    Pace pace;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      // The native window lies between two counted ones, and a phase may have ended anywhere in it.
      const double later_rate =
          i + 1 < cycles_.size() && cycles_[i + 1].counted_seconds > 0 ? rates_[i + 1] : rates_[i];
      const double rate = (rates_[i] + later_rate) / 2 * slowdown.factor;
      const double change = std::abs(rates_[i] - later_rate) * slowdown.factor;
      const auto reading = plausible_reading(i, slowdown.factor);
      constexpr double steady_wobble = 0.05, most_trusted_wobble = 0.5;
      const bool trusts_marker =
          reading && reading->wobble <= std::clamp(scatter, steady_wobble, most_trusted_wobble);
      const double seconds = cycles_[i].blind_seconds + (trusts_marker ? 0 : cycles_[i].marked_seconds);
      by_time += seconds * rate;
      variance += squared(seconds * rate * scatter) + squared(seconds * change) / 12;
      pace.add(cycles_[i].counted_seconds + cycles_[i].marked_seconds,
               cycles_[i].progress.counted + seconds * rate + (trusts_marker ? reading->progress : 0));
      if (!trusts_marker) continue;
      by_markers += reading->progress;
      variance += squared(reading->progress * reading->wobble) / 2;
    }
    // These two errors are the same in every window.
    variance += squared(by_time) *
                (squared(scatter) / counted_windows + squared(slowdown.deviation / slowdown.factor));
    return result(by_markers + by_time, variance, 2, slowdown, std::move(pace));
  }

  // `timed_edges` is how many of the row's first and last moments are known only to a sample.
  Extrapolation result(double native, double variance, int timed_edges, Slowdown slowdown,
                       Pace pace = {}) const {
    const double all = counted_ + native;
    const double edges =
        timed_edges * sample_seconds_ / std::max(counted_seconds_ + native_seconds_, 4 * sample_seconds_);
    return {all / counted_, deviations_at_95 * std::sqrt(variance / squared(all) + squared(edges)), slowdown,
            std::move(pace)};
  }

  // The counted rate around each cycle, from stretches just long enough to hold it to a tenth. A row that
  // has nearly all of the samples needs few, since they then leave nothing to chance.
  void find_rates() {
    double counted = 0, seconds = 0, all_seconds = 0, seconds_left = counted_seconds_;
    for (size_t i = 0; i < cycles_.size(); ++i) {
      counted += cycles_[i].progress.counted;
      seconds += cycles_[i].counted_seconds;
      all_seconds += cycles_[i].counted_seconds > 0 || cycles_[i].progress.counted > 0
                         ? cycles_[i].all_counted_seconds
                         : 0;
      seconds_left -= cycles_[i].counted_seconds;
      const double others_share = all_seconds > 0 ? 1 - seconds / all_seconds : 1;
      const double least_seconds = std::max(10.0, 100 * others_share) * sample_seconds_;
      if (i + 1 < cycles_.size() && (seconds < least_seconds || seconds_left < least_seconds / 2)) continue;
      rates_.resize(i + 1, counted / seconds);
      counted = seconds = all_seconds = 0;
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
    constexpr double least_scatter = 0.03;  // from the samples at a window's two ends
    return {std::sqrt(residuals / squares + squared(0.2 / windows) + squared(least_scatter)), windows};
  }

  // A marker may stand for other work in the native window than on either side of it. The time then shows it.
  std::optional<Reading> plausible_reading(size_t index, double slowdown) const {
    const auto reading = reading_of(cycles_[index].progress);
    if (!reading || rates_[index] <= 0) return std::nullopt;
    const double expected_seconds = reading->progress / rates_[index] / slowdown;
    const auto [less, more] = std::minmax(expected_seconds, cycles_[index].marked_seconds);
    constexpr double most_change = 2.5;
    if (more <= most_change * less || differ_by_chance(less, more)) return reading;
    // Or the copy is that much slower, by the luck of its addresses. The next window then shows the same.
    constexpr double most_slowdown = 6, most_difference = 1.5;
    const double implied = implied_slowdown(index);
    const auto agrees = [&](size_t other) {
      return other < cycles_.size() &&
             std::abs(std::log(implied_slowdown(other) / implied)) < std::log(most_difference);
    };
    return std::abs(std::log(implied)) < std::log(most_slowdown) && (agrees(index - 1) || agrees(index + 1))
               ? reading
               : std::nullopt;
  }

  double implied_slowdown(size_t index) const {
    return reading_of(cycles_[index].progress).value_or(Reading{}).progress /
           (rates_[index] * cycles_[index].marked_seconds);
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
      if (!reading || reading->wobble > most_wobble || seconds <= 0 || cycle.all_marked_seconds <= 0)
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
