#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "probe/cpu/sampling.hpp"
#include "probe/cpu/topology.hpp"
#include "schema/machine.hpp"

namespace rafter::probe {

inline constexpr const char* contention_note =
    "Other work took turns on these CPUs while they were measured, so some roofs are low. Run 'rafter "
    "machine --refresh' when the machine is quiet.";

struct Roofs {
  std::vector<ComputeRoof> compute;
  std::vector<MemoryRoof> memory;
  std::vector<std::string> notes;
};

// Names every roof that these CPUs have on these numbers of threads, and leaves the figures at zero.
Roofs list_roofs(std::span<const Cpu> cpus, std::span<const int> thread_counts);

// Measures the named roofs, each on the first of the CPUs. Those that cannot be measured are left out, with a
// note.
Roofs measure_roofs(std::span<const Cpu> cpus, const Roofs& wanted, uint64_t spare_bytes,
                    const Schedule& schedule, const std::function<void(double share_done)>& report = {});

// Some processors see that a store stream overwrites whole lines and do not fetch them from DRAM. Where the
// rates show that, takes write-allocate out of the traffic and returns true.
bool discount_evaded_write_allocate(std::span<MemoryRoof> roofs);

}  // namespace rafter::probe
