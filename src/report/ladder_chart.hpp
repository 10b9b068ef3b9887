// What the pictures of a ladder hold, whatever draws them.
#pragma once

#include "report/chart.hpp"
#include "schema/bench.hpp"

namespace rafter::report {

// The rungs as a path, under only the roofs that matter to them. No points if none has a rate.
Chart ladder_chart(const Ladder& ladder, const Machine& machine);

struct SweepLine {
  std::string variant;
  std::vector<const SweepPoint*> points;  // by size
};

struct SweepChart {
  Axis bytes;
  Axis rate;
  std::vector<SweepLine> lines;  // in the order of the rungs
  std::vector<std::pair<Level, double>>
      caches;  // what each holds for the threads together, if that is on the axis
};

// For a ladder that has a sweep.
SweepChart sweep_chart(const Ladder& ladder, const Bench& bench);

// From 0 for no entry to 1 for the fullest cell. A single entry still shows.
std::vector<std::vector<double>> pattern_shades(const MatrixSummary& matrix);

}  // namespace rafter::report
