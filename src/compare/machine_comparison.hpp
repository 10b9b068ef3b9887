#pragma once

#include <string_view>
#include <vector>

#include "model/crossing.hpp"
#include "schema/json_writer.hpp"
#include "schema/machine.hpp"

namespace rafter::compare {

// Two machines' rooflines for one precision and one level, each on all of its threads.
struct RoofContest {
  Precision precision = Precision::fp64;
  Level level = Level::dram;
  model::Roofline before;
  model::Roofline after;
  model::Crossing crossing;
};

// It refers to both machines.
struct MachineComparison {
  const Machine* before = nullptr;
  const Machine* after = nullptr;
  std::vector<RoofContest> contests;  // never empty; fp64 first, and from DRAM inward
};

// Throws UserError if they have no precision and level in common.
MachineComparison compare_machines(const Machine& before, const Machine& after);

// The `rafter.machine-comparison` document of docs/compare.md.
json::Value to_json(const MachineComparison& comparison, std::string_view verdict);

}  // namespace rafter::compare
