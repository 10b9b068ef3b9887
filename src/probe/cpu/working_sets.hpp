#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "probe/cpu/topology.hpp"
#include "schema/machine.hpp"

// What a team of threads should touch in order to measure one level and no other.
namespace rafter::probe {

// 64 where the system reports none, or a smaller one.
size_t line_bytes_of(const Cpu& cpu);

// 1, 2, 4, ... and all threads, and also one on each core where that is none of these.
std::vector<int> thread_counts(std::span<const Cpu> cpus);

// How many of the team share the cache that `cpu` has at this index of its caches.
int threads_sharing(std::span<const Cpu> team, const Cpu& cpu, size_t cache);

// How much of all its caches together falls to one of the team.
size_t cached_bytes(std::span<const Cpu> team, const Cpu& cpu);

// For one of the team. Empty if it has no such level, or if no size both overflows its share of the level
// above and fits its share of this one.
std::optional<size_t> working_set_bytes(std::span<const Cpu> team, const Cpu& cpu, Level level);

// The same for all of the team, or empty if any of them has none.
std::vector<size_t> working_sets(std::span<const Cpu> team, Level level);

// Whether a working set that had to be cut short is still too large for the levels above its own.
bool overflows_levels_above(std::span<const Cpu> team, const Cpu& cpu, Level level, size_t bytes);

}  // namespace rafter::probe
