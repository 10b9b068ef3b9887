#pragma once

#include <functional>
#include <span>
#include <vector>

namespace rafter::ladder {

struct Timed {
  std::function<void()> run;
  std::function<void()> prepare;  // before each run, and not timed; may be empty
  int threads = 1;                // of OpenMP
};

struct Effort {
  double sample_seconds = 0.01;  // a shorter run is repeated
  int most_rounds = 9;
  double budget_seconds = 2.5;  // after three rounds, no other begins beyond this
};

// The seconds of one run: for each job, one value a round. The jobs take turns, so that a drifting machine
// changes all alike.
std::vector<std::vector<double>> time_in_turns(std::span<const Timed> jobs, const Effort& effort);

// The size of OpenMP's team from now on.
void use_threads(int threads);
// Pins thread i of such a team to CPU i of these. False if the system refuses.
bool pin_threads(std::span<const int> cpus);

}  // namespace rafter::ladder
