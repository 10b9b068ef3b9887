#pragma once

#include <span>
#include <vector>

#include "base/progress.hpp"
#include "probe/cpu/host.hpp"
#include "probe/cpu/sampling.hpp"
#include "schema/machine.hpp"

namespace rafter::probe {

struct Effort {
  Schedule sizes{3, 7, 1.0};
  Schedule latencies{5, 15, 0.2};
  Schedule roofs{5, 13, 5.5};
};

// The full measurement. It allocates several times the size of the caches.
Machine measure_machine(const Host& host, Progress& progress, const Effort& effort = {});

// What the system says of each level of a team's first CPU, with the sizes that a sweep has found.
std::vector<MemoryLevel> describe_levels(std::span<const Cpu> team);

// The CPUs on which the machine's roofs were measured, with the cache sizes that were found then.
std::vector<Cpu> measured_cpus(const Host& host, const Machine& machine);

}  // namespace rafter::probe
