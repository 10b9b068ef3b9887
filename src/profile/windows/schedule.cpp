#include "profile/windows/schedule.hpp"

#include <algorithm>
#include <cmath>

namespace rafter::profile {
namespace {

// The shares of the program's time that may go to the switches, and to the counters.
constexpr double switching_budget = 0.02, counting_budget = 0.035;

}  // namespace

void WindowSchedule::note_sample(bool is_missed) {
  constexpr double samples_remembered = 6;
  missed_share_ = std::lerp(missed_share_, is_missed ? 1.0 : 0.0, 1 / samples_remembered);
}

bool WindowSchedule::is_urgent(double now) const {
  constexpr double urgent_budget = 5 * switching_budget;
  return missed_share_ > 0.5 && (now - begun_seconds_) * urgent_budget > switch_seconds_;
}

void WindowSchedule::begin_counted_window(double now, double switch_seconds) {
  is_counting_ = true;
  missed_share_ = 0;
  begin(now, switch_seconds);
}

void WindowSchedule::begin_native_window(double now, double switch_seconds, double added_share) {
  is_counting_ = false;
  constexpr double step = 0.25;
  constexpr double least_share = 0.07, most_share = 0.5;
  counted_share_ =
      std::lerp(counted_share_,
                std::clamp(counting_budget / std::max(added_share, 1e-3), least_share, most_share), step);
  begin(now, switch_seconds);
}

void WindowSchedule::begin(double now, double switch_seconds) {
  if (first_seconds_ == 0) first_seconds_ = now;
  begun_seconds_ = now;
  // One slow switch, such as the first, says little of the next.
  switch_seconds_ = std::lerp(switch_seconds_, std::min(switch_seconds, 2 * switch_seconds_ + 1e-3), 0.3);
  const double seconds = counted_seconds() * (is_counting_ ? 1 : 1 / counted_share_ - 1);
  // Unevenly, so as not to keep step with the program.
  due_seconds_ = now + seconds * std::uniform_real_distribution(0.7, 1.3)(jitter_);
}

// Short, so that a run of a second has several; longer once there have been many.
double WindowSchedule::counted_seconds() const {
  constexpr double cycle_seconds = 0.05, least_samples = 10, settled_seconds = 3, most_growth = 4;
  const double growth = std::clamp((begun_seconds_ - first_seconds_) / settled_seconds, 1.0, most_growth);
  return std::max({cycle_seconds * growth * counted_share_, least_samples * sample_seconds_,
                   2 * switch_seconds_ / switching_budget * counted_share_});
}

}  // namespace rafter::profile
