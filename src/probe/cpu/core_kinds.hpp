#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/cpu/topology.hpp"

namespace rafter::probe {

// Sets each CPU's kind and returns the kinds' names, fastest first. Cores differ in kind where their type or
// their caches differ, or their top speed by more than the favoured cores of an ordinary processor do.
std::vector<std::string> assign_core_kinds(hwloc_topology* machine, std::span<Cpu> cpus);

}  // namespace rafter::probe
