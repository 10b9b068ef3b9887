#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "probe/cpu/sampling.hpp"
#include "probe/cpu/topology.hpp"

namespace rafter::probe {

struct SweepPoint {
  double bytes = 0;
  double seconds_per_byte = 0;
};

// For each cache, the largest working set of which it still serves three quarters. Empty where the curve,
// whose sizes must rise, has no step for that cache.
std::vector<std::optional<uint64_t>> usable_sizes(std::span<const SweepPoint> curve,
                                                  std::span<const Cache> caches);

// The same, from loads over growing working sets on that CPU.
std::vector<std::optional<uint64_t>> sweep_usable_sizes(const Cpu& cpu, uint64_t spare_bytes,
                                                        const Schedule& schedule);

}  // namespace rafter::probe
