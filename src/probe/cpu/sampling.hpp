#pragma once

#include <functional>
#include <span>
#include <vector>

#include "probe/cpu/team.hpp"

namespace rafter::probe {

// One thread's part in an experiment.
struct Task {
  std::function<double()> step;   // does some tens of microseconds of work and returns how much
  double warm_up_work = 0;        // done before each sample, to bring the caches to their steady state
  std::function<void()> prepare;  // if set, called before that
};

// The tasks run together, on the first threads of a team.
struct Experiment {
  std::vector<Task> tasks;
  double warm_up_seconds = 0.25e-3;
  double sample_seconds = 1.5e-3;
  // Work on registers cannot be lucky, so its rate is that of its fastest steps: those in which neither an
  // interrupt nor another guest's thread on the same core took a share. The clock is read after it.
  bool is_arithmetic = false;
};

struct Sample {
  double work_per_second = 0;  // of all threads together
  double clock_hertz = 0;      // their mean, for arithmetic
  bool was_preempted = false;
};

struct Rate {
  double work_per_second = 0;
  double spread = 0;
  double clock_hertz = 0;
  bool was_contended = false;  // too few samples had their CPUs to themselves
};

// Rounds beyond the least number are taken while they fit the time.
struct Schedule {
  int least_rounds = 1;
  int most_rounds = 1;
  double seconds = 0;
};

// The upper quartile: neighbours mostly slow a sample down, but the very best may be a rare stroke of luck.
Rate summarise(std::span<const Sample> samples);

// Takes one sample of every experiment in each round, so that a machine that drifts changes them all alike.
std::vector<Rate> measure_interleaved(Team& team, std::span<const Experiment> experiments,
                                      const Schedule& schedule,
                                      const std::function<void(double share_done)>& report = {});

}  // namespace rafter::probe
