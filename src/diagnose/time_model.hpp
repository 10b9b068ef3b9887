#pragma once

#include <map>

#include "diagnose/subject.hpp"

namespace rafter::diagnose {

// The wall time that a row needs for each resource, were that its only limit. A rule predicts a speed-up by
// changing the limits that its advice changes: the others still hold.
struct Limits {
  double arithmetic_seconds = 0;  // at the ceiling of its own vector widths and use of FMA
  double issue_seconds = 0;       // to issue its instructions
  double chain_seconds = 0;       // for the latency of what one iteration hands to the next
  double divider_seconds = 0;
  // For L1, that of its load and store instructions; for the others, that of their traffic.
  std::map<Level, double> level_seconds;

  // Of all together. They overlap, but not perfectly.
  double seconds() const;
  // Of those up to L1 together.
  double core_seconds() const;
  // The longest of those beyond L1.
  double traffic_seconds() const;
  // For a change that does the same work with `factor` times as many instructions of every kind.
  void scale_instructions(double factor);
};

// Of a placed row as it is. Without simulated traffic, its core bytes stream from the level that holds them.
Limits limits_of(const Subject& row);
// The same with other counts for its main machine loop, in as many iterations.
Limits limits_of(const Subject& row, const InnerLoop& changed);

// The time of a core and its traffic together, and the core's time that a total and its traffic imply.
double overlapped_seconds(double core_seconds, double traffic_seconds);
double core_seconds_within(double seconds, double traffic_seconds);

// The class of most of the work's FLOPs.
FlopClass main_class_of(const Work& work);
// For which one iteration keeps the divider busy.
double divider_cycles(const InnerLoop& inner, const Work& work, double passes = 1);

// For the row's threads to move that much traffic through a level, by the measured pattern nearest
// to the row's mix of loads and stores. 0 where the machine has no such roof.
double traffic_seconds(const Subject& row, Level level, double bytes);

// The latency of one turn of a chain, with loads that hit L1.
double chain_cycles(const Chain& chain, const Subject& row);

// The speed-up where the cause accounts for all the time that the other limits leave unexplained, as a stall
// that no limit models does.
double speedup_to(const Subject& row, const Limits& after);

// The speed-up where the cause is one of the limits: time that `before` does not explain stays.
double speedup_between(const Subject& row, const Limits& before, const Limits& after);

// Whether a limit is long enough to be what the row waits for, and not so long that the model must be wrong.
bool explains_time(const Subject& row, double limit_seconds);

}  // namespace rafter::diagnose
