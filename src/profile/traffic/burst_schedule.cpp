#include "profile/traffic/burst_schedule.hpp"

#include <chrono>
#include <utility>

namespace rafter::profile {
namespace {

constexpr double step_seconds = 0.25;
constexpr double seconds_after_skim = 0.4;
// Beyond the steady budget.
constexpr double unseen_budget_seconds = 2.5, unsettled_budget_seconds = 2;

// The nodes of a cluster agree on the time of day to a few milliseconds.
double seconds_into_period(double period_seconds) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return std::fmod(now.count(), period_seconds);
}

}  // namespace

void BurstSchedule::Stay::note_sample(bool is_of_kind) {
  constexpr double samples_remembered = 16;
  if (seconds() == 0) stopwatch = {};
  share = std::lerp(share, is_of_kind ? 1.0 : 0.0, 1 / samples_remembered);
}

double BurstSchedule::Stay::seconds() const { return share > 0.2 ? stopwatch.seconds() : 0; }

void BurstSchedule::note_sample(CodeUnit loop) {
  in_unseen_code_.note_sample(knowledge_[loop] == Knowledge::none);
  in_unsettled_code_.note_sample(knowledge_[loop] != Knowledge::enough);
  constexpr int least_wanting_samples = 100;
  is_in_wanting_loop_ =
      knowledge_[loop] == Knowledge::none && ++wanting_samples_[loop] > least_wanting_samples;
}

void BurstSchedule::note_traced_sample(CodeUnit loop, Warmth warmth) {
  ++traced_samples_[loop].all;
  traced_samples_[loop].warm += int{warmth != cold};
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
  // In one run, the code is to be timed and counted first, or a brief phase could pass wholly within the
  // burst.
  const double least_seconds = pace_ == BurstPace::light ? 0.1 : 0.005;
  return ((is_in_wanting_loop_ || in_unseen_code_.seconds() > least_seconds) &&
          overdrawn_seconds() + first_limit_seconds < unseen_budget_seconds) ||
         (in_unsettled_code_.seconds() > least_seconds * (1 + 5 * last_seconds_) &&
          overdrawn_seconds() + limit_seconds_ < unsettled_budget_seconds);
}

bool BurstSchedule::is_due() const {
  if (pace_ == BurstPace::in_step || knowledge_.empty()) return is_urgent();
  constexpr double least_gap_seconds = 0.2;
  const bool has_just_begun = in_unseen_code_.seconds() > 0 && in_unseen_code_.seconds() < least_gap_seconds;
  const bool is_in_budget = steady_seconds_ + last_seconds_ / 2 < steady_budget_seconds() &&
                            since_burst_.seconds() > std::max(least_gap_seconds, 2 * last_seconds_);
  return is_urgent() || (!has_just_begun && (is_in_budget || is_overdue()));
}

// Early bursts may have spent the budget on a working set that has outgrown a cache since.
bool BurstSchedule::is_overdue() const {
  constexpr double least_gap_seconds = 2, most_unseen_share = 1.0 / 3;
  return since_burst_.seconds() > std::max(least_gap_seconds, most_unseen_share * untraced_seconds());
}

double BurstSchedule::affordable(double wanted_seconds) const {
  return std::clamp(unsettled_budget_seconds - overdrawn_seconds(), first_limit_seconds, wanted_seconds);
}

double BurstSchedule::skim_seconds() const {
  if (pace_ == BurstPace::in_step) return 0;
  return affordable(longest_seconds() + 2 * first_limit_seconds) - first_limit_seconds;
}

bool BurstSchedule::should_end(const Burst& burst) const {
  if (pace_ == BurstPace::whole_run) return false;
  if (pace_ == BurstPace::in_step) return burst.seconds() > step_seconds;
  const double seconds = burst.relies_on_skim() ? skim_seconds() + seconds_after_skim
                         : burst.is_nearly_warm()
                             ? std::min(3 * affordable(limit_seconds_), longest_seconds())
                             : affordable(limit_seconds_);
  return burst.has_enough() || burst.has_run_dry() || burst.seconds() > seconds;
}

void BurstSchedule::note_end(const Burst& burst) {
  last_seconds_ = burst.seconds();
  spent_seconds_ += last_seconds_;
  // Code that never settles must not be traced for free.
  if (in_unsettled_code_.seconds() == 0 || overdrawn_seconds() > unseen_budget_seconds)
    steady_seconds_ += last_seconds_;
  if (last_seconds_ > limit_seconds_) limit_seconds_ = std::min(2 * limit_seconds_, longest_seconds());
  constexpr int fewest_samples = 2;
  for (const auto& [loop, samples] : std::exchange(traced_samples_, {})) {
    // A loop that touches no memory gives nothing to wait for.
    const bool is_known = burst.has_run_dry() || (burst.is_settled() && samples.warm > 0);
    if (samples.all >= fewest_samples)
      knowledge_[loop] = std::max(knowledge_[loop], is_known ? Knowledge::enough : Knowledge::some);
  }
  wanting_samples_.clear();
  is_in_wanting_loop_ = false;
  in_unseen_code_ = in_unsettled_code_ = {};
  since_burst_ = {};
}

}  // namespace rafter::profile
