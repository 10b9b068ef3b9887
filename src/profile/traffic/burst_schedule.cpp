#include "profile/traffic/burst_schedule.hpp"

#include <chrono>

namespace rafter::profile {
namespace {

constexpr double enough_sightings = 4;
constexpr double step_seconds = 0.25;

// The nodes of a cluster agree on the time of day to a few milliseconds.
double seconds_into_period(double period_seconds) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return std::fmod(now.count(), period_seconds);
}

}  // namespace

void BurstSchedule::note_sample(CodeUnit loop) {
  constexpr double samples_remembered = 16;
  unseen_share_ =
      std::lerp(unseen_share_, sightings_[loop] < enough_sightings ? 1.0 : 0.0, 1 / samples_remembered);
  if (!is_in_unseen_code()) since_seen_code_ = {};
}

// A loop in which the model does not warm gets a few longer bursts, and then has to wait for its turn.
void BurstSchedule::note_traced_sample(CodeUnit loop, const Burst& burst) {
  constexpr double cold_samples = 1000;
  sightings_[loop] += burst.warmth() == cold ? enough_sightings / cold_samples : 1;
}

// A short run may be slowed by a good part, since it has to be seen at all; a long one by a twentieth.
double BurstSchedule::steady_budget_seconds() const {
  if (pace_ == BurstPace::heavy) return 0.3 * untraced_seconds();
  constexpr double short_seconds = 20;
  return 0.1 * std::min(untraced_seconds(), short_seconds) +
         0.04 * std::max(untraced_seconds() - short_seconds, 0.0);
}

bool BurstSchedule::has_step_begun() const {
  constexpr double short_seconds = 20, short_period_seconds = 1.5, long_period_seconds = 6;
  const double period_seconds =
      untraced_seconds() < short_seconds ? short_period_seconds : long_period_seconds;
  return seconds_into_period(period_seconds) < step_seconds / 5 && since_burst_.seconds() > step_seconds;
}

bool BurstSchedule::is_urgent() const {
  if (pace_ == BurstPace::in_step) return has_step_begun();
  constexpr double head_start_seconds = 1.5;
  // In one run, the code is to be timed and counted first, or a brief phase could pass wholly within the
  // burst.
  const double least_seconds = pace_ == BurstPace::light ? 0.1 : 0.005;
  return is_in_unseen_code() && since_seen_code_.seconds() > least_seconds &&
         spent_seconds_ < head_start_seconds + 1.3 * steady_budget_seconds();
}

bool BurstSchedule::is_due() const {
  if (pace_ == BurstPace::in_step || sightings_.empty()) return is_urgent();
  constexpr double least_gap_seconds = 0.2;
  const bool is_waiting_to_be_timed = is_in_unseen_code() && since_seen_code_.seconds() < least_gap_seconds;
  return is_urgent() ||
         (!is_waiting_to_be_timed && steady_seconds_ + last_seconds_ / 2 < steady_budget_seconds() &&
          since_burst_.seconds() > std::max(least_gap_seconds, 2 * last_seconds_));
}

bool BurstSchedule::should_end(const Burst& burst) const {
  if (pace_ == BurstPace::whole_run) return false;
  if (pace_ == BurstPace::in_step) return burst.seconds() > step_seconds;
  return burst.has_enough() || burst.has_run_dry() || burst.seconds() > limit_seconds_;
}

void BurstSchedule::note_end(const Burst& burst) {
  last_seconds_ = burst.seconds();
  spent_seconds_ += last_seconds_;
  if (!is_in_unseen_code()) steady_seconds_ += last_seconds_;
  const double longest_seconds = std::clamp(untraced_seconds() / 10, 1.0, 4.0);
  if (last_seconds_ > limit_seconds_) limit_seconds_ = std::min(2 * limit_seconds_, longest_seconds);
  // A loop that touches no memory gives nothing to wait for.
  if (burst.has_run_dry()) {
    for (auto& [loop, sightings] : sightings_) sightings += enough_sightings / 2;
  }
  unseen_share_ = 0;
  since_burst_ = since_seen_code_ = {};
}

}  // namespace rafter::profile
