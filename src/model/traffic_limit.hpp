#pragma once

#include "model/roofs.hpp"
#include "schema/profile.hpp"

namespace rafter::model {

// The measured pattern nearest to the mix of reads and writes that crosses into a level.
Pattern nearest_pattern(const LevelTraffic& traffic, const Work& work);

// What a level could do with a row's bytes there, for a row that has a rate and traffic. Empty if the level
// has no roof or moves nothing.
std::optional<MemoryLimit> traffic_limit(const Loop& loop, Level level, const Roofs& roofs);

struct NearestLevel {
  MemoryLimit limit;
  // False if another level binds at the far end of its range, or a cache must hold more than was simulated.
  bool is_certain = true;
};

// The level of whose roof the row reaches the largest share. Empty without bytes.
std::optional<NearestLevel> judge_traffic(const Loop& loop, const Roofs& roofs);

}  // namespace rafter::model
