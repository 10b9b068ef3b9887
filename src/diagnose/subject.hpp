#pragma once

#include <optional>
#include <string>

#include "model/roofs.hpp"
#include "schema/profile.hpp"

namespace rafter::diagnose {

// The row that a rule looks at, in its profile.
struct Subject {
  Subject(const Loop& row, const Profile& whole);

  const Loop& loop;
  const Profile& profile;
  const Machine& machine;
  model::Roofs roofs;  // of the row's threads

  // Only for a row that has been counted.
  const Work& work() const { return *loop.work; }
  // The wall time of that many cycles, spread over the row's threads.
  double seconds_of_cycles(double cycles) const;

  // The machine loop that takes most of the row's time, if one does.
  const InnerLoop* main_inner_loop() const;
  // How often that loop ran, on all threads. Only for a row that has been counted.
  double iterations_of(const InnerLoop& inner) const;
};

// What a rule has found. The texts are whole sentences; the speed-up's own sentence is added to them.
struct Advice {
  std::string evidence;
  std::string change;
  double speedup = 1;
  // The wall time that the speed-up applies to, where that is not the row's alone.
  std::optional<double> seconds;
};

// Whether the row's code came with the system or a package, so that its user cannot change it.
bool is_installed_code(const Loop& loop);

// The rows' wall times over the run's, or 1 where no two rows need have run side by side.
double overlap_of_rows(const Profile& profile);

}  // namespace rafter::diagnose
