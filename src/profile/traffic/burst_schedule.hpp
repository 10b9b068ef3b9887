#pragma once

#include <map>

#include "profile/rows/window_log.hpp"
#include "profile/traffic/burst.hpp"

namespace rafter::profile {

enum class BurstPace {
  light,    // one run, whose user waits for the program
  in_step,  // one of several Rafters in an MPI job, whose ranks would each wait for the others' bursts
  heavy,    // the second run of --exact
  whole_run,
};

// Decides when bursts begin and end. Code that none has seen comes first, then code that needs a longer one,
// and otherwise they come evenly. Each reason has its budget.
class BurstSchedule {
 public:
  explicit BurstSchedule(BurstPace pace) : pace_(pace) {}

  // For a sample in code that can be traced.
  void note_sample(CodeUnit loop);
  void note_traced_sample(CodeUnit loop, Warmth warmth);

  bool is_urgent() const;
  bool is_due() const;
  // How long the next burst may skim for.
  double skim_seconds() const;
  bool should_end(const Burst& burst) const;
  void note_end(const Burst& burst);

 private:
  // How long the program has mostly been in code of some kind.
  struct Stay {
    double share = 0;  // of the latest samples
    Stopwatch stopwatch;

    void note_sample(bool is_of_kind);
    double seconds() const;
  };
  enum class Knowledge { none, some, enough };

  static constexpr double first_limit_seconds = 0.3;

  double untraced_seconds() const { return stopwatch_.seconds() - spent_seconds_; }
  double longest_seconds() const { return std::clamp(untraced_seconds() / 10, 1.2, 4.0); }
  double steady_budget_seconds() const;
  double overdrawn_seconds() const { return spent_seconds_ - steady_budget_seconds(); }
  double affordable(double wanted_seconds) const;
  bool has_step_begun() const;
  bool is_overdue() const;

  BurstPace pace_;
  Stopwatch stopwatch_;
  Stopwatch since_burst_;
  double spent_seconds_ = 0;
  double steady_seconds_ = 0;  // of that, in bursts that were not urgent
  double last_seconds_ = 0;
  double limit_seconds_ = first_limit_seconds;
  Stay in_unseen_code_;
  Stay in_unsettled_code_;
  std::map<CodeUnit, Knowledge> knowledge_;
  // Since the last burst. They find a loop that comes often, and never stays long.
  std::map<CodeUnit, int> wanting_samples_;
  bool is_in_wanting_loop_ = false;
  struct TracedSamples {
    int all = 0;
    int warm = 0;
  };
  std::map<CodeUnit, TracedSamples> traced_samples_;  // of the running burst
};

}  // namespace rafter::profile
