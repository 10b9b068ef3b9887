#pragma once

#include <vector>

#include "schema/machine.hpp"
#include "schema/traffic.hpp"

namespace rafter::cachesim {

// The caches that one of `ranks` processes has to itself, when those share the machine. L1 first; none if the
// machine's sizes are unknown.
std::vector<CacheGeometry> caches_of(const Machine& machine, int ranks = 1);

}  // namespace rafter::cachesim
