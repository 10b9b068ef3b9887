#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "probe/cpu/sampling.hpp"
#include "probe/cpu/topology.hpp"
#include "schema/quantities.hpp"

namespace rafter::probe {

// Links the lines that start at `first` into one cycle, in random order. Returns the line that was written
// first.
void** link_at_random(void* first, size_t lines, size_t line_bytes);

// The time of a load whose address comes from the load before, for each level that can be measured on that
// CPU.
std::map<Level, double> measure_latencies_ns(const Cpu& cpu, uint64_t spare_bytes, const Schedule& schedule);

}  // namespace rafter::probe
