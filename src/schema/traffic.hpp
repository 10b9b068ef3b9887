#pragma once

#include <cstdint>
#include <map>

#include "schema/quantities.hpp"

namespace rafter {

// One level of the caches that were simulated.
struct CacheGeometry {
  Level level = Level::l1;
  uint64_t bytes = 0;  // of one instance
  int ways = 8;
  int line_bytes = 64;
  int instances = 1;       // over which the threads are spread
  bool is_victim = false;  // it is filled by what the level above evicts

  bool operator==(const CacheGeometry&) const = default;
};

// What crosses between a level and the one above it.
struct LevelTraffic {
  uint64_t read_bytes = 0;     // write-allocate included
  uint64_t written_bytes = 0;  // write-backs and non-temporal stores
  uint64_t doubt_bytes = 0;    // their sum may be off by this much either way, where the model was not warm

  uint64_t bytes() const { return read_bytes + written_bytes; }
  uint64_t least_bytes() const { return bytes() > doubt_bytes ? bytes() - doubt_bytes : 0; }
  uint64_t most_bytes() const { return bytes() + doubt_bytes; }
  bool operator==(const LevelTraffic&) const = default;
};

// Simulated, for each level beyond L1 that the machine has.
struct Traffic {
  std::map<Level, LevelTraffic> levels;
  double traced_share = 0;  // of the row's core bytes

  // 0 for a level that the machine lacks.
  uint64_t bytes(Level level) const { return levels.contains(level) ? levels.at(level).bytes() : 0; }
  bool operator==(const Traffic&) const = default;
};

}  // namespace rafter
