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

// Decides when bursts begin and end: at once for code that none has seen, and otherwise evenly, within a
// budget.
class BurstSchedule {
 public:
  explicit BurstSchedule(BurstPace pace) : pace_(pace) {}

  // For a sample in code that can be traced.
  void note_sample(CodeUnit loop);
  void note_traced_sample(CodeUnit loop, const Burst& burst);

  bool is_urgent() const;
  bool is_due() const;
  bool should_end(const Burst& burst) const;
  void note_end(const Burst& burst);

 private:
  double untraced_seconds() const { return stopwatch_.seconds() - spent_seconds_; }
  bool is_in_unseen_code() const { return unseen_share_ > 0.3; }
  double steady_budget_seconds() const;
  bool has_step_begun() const;

  BurstPace pace_;
  Stopwatch stopwatch_;
  Stopwatch since_burst_;
  Stopwatch since_seen_code_;
  double spent_seconds_ = 0;
  double steady_seconds_ = 0;  // of that, in bursts that were not urgent
  double last_seconds_ = 0;
  double limit_seconds_ = 0.25;
  double unseen_share_ = 0;  // of the latest samples
  std::map<CodeUnit, double> sightings_;
};

}  // namespace rafter::profile
