#pragma once

#include <optional>
#include <span>
#include <string>

#include "probe/cpu/topology.hpp"
#include "schema/machine.hpp"

namespace rafter::bench {

// The likwid-bench kernel that runs the same instructions as a roof, if it has one.
std::optional<std::string> likwid_kernel(const ComputeRoof& roof);
std::optional<std::string> likwid_kernel(const MemoryRoof& roof, int vector_bits);

// Throws Skipped where likwid-bench is missing or has no such kernels.
void require_likwid();

// One run on the roof's own CPUs and working set, in the unit of `gflops` or of `core_gbytes_per_s`.
double likwid_rate(const std::string& kernel, const ComputeRoof& roof, std::span<const probe::Cpu> cpus);
double likwid_rate(const std::string& kernel, const MemoryRoof& roof, std::span<const probe::Cpu> cpus);

}  // namespace rafter::bench
