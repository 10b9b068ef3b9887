#pragma once

#include <optional>
#include <vector>

#include "schema/machine.hpp"

namespace rafter::model {

// A machine's roofs for one concurrency: one entry for each thing that was measured.
struct Roofs {
  std::vector<ComputeRoof> compute;
  std::vector<MemoryRoof> memory;

  // The highest of one kind, at any width.
  std::optional<ComputeRoof> highest(Precision precision, ComputeKind kind) const;
  // The highest that one kind of instruction reaches: FMA at the best width, where there is FMA.
  std::optional<ComputeRoof> peak(Precision precision) const;

  std::optional<MemoryRoof> find(Level level, Pattern pattern) const;
  // The level's pattern with the highest `rate`.
  std::optional<MemoryRoof> fastest(Level level, double MemoryRoof::* rate) const;
};

// Linear between the thread counts that were measured. More threads than were measured add nothing.
// Several nodes have the sum of their roofs, with `concurrency` threads on each.
Roofs roofs_at(const Machine& machine, double concurrency, int nodes = 1);

}  // namespace rafter::model
