#pragma once

#include <optional>

#include "schema/machine.hpp"

namespace rafter {

// What the machine could do with a row's FLOPs, on the row's threads.
struct ComputeLimit {
  double gflops = 0;
  double fraction = 0;  // that the row reaches
  double spread = 0;

  bool operator==(const ComputeLimit&) const = default;
};

// A lower limit that follows from the row's own instructions.
struct Ceiling {
  ComputeKind kind = ComputeKind::scalar;  // this and the width: of most of its arithmetic
  int vector_bits = 0;
  double gflops = 0;
  double fraction = 0;

  bool operator==(const Ceiling&) const = default;
};

// What one level could do with a row's loads and stores, on the row's threads.
struct MemoryLimit {
  Level level = Level::dram;
  Pattern pattern = Pattern::load;
  bool in_place = false;  // the pattern's stores are taken to hit lines that were just read, as in axpy
  double core_gbytes_per_s = 0;
  double fraction = 0;
  double spread = 0;
  std::optional<double> gbytes_per_s;  // of the level's traffic, where the row is judged by that

  bool operator==(const MemoryLimit&) const = default;
};

// `above_roof` is a fault of the measurement.
enum class Standing { far_below, below, at_roof, above_roof };

// Where a row sits under the roofs.
struct Placement {
  std::optional<Level> memory_bound;  // empty: the compute roof is the nearest
  double roof_fraction = 0;
  Standing standing = Standing::far_below;
  bool certain = true;  // false: without cache traffic, another roof may be the one that binds
  std::optional<ComputeLimit> compute;  // empty without FLOPs
  std::optional<Ceiling> ceiling;       // only one that the row is near
  std::optional<MemoryLimit> memory;    // empty without bytes

  bool operator==(const Placement&) const = default;
};

}  // namespace rafter
