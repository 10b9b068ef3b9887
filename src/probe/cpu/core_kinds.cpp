#include "probe/cpu/core_kinds.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/units.hpp"

namespace rafter::probe {
namespace {

// Favoured cores boost up to a tenth higher than their twins; the small cores of a hybrid are far slower.
constexpr double least_speed_of_one_kind = 0.85;

struct Traits {
  int efficiency = 0;  // hwloc's rank: higher is faster
  std::string type;
  double speed = 0;  // in the kernel's unit of capacity or in MHz; only ratios matter
  std::vector<uint64_t> cache_bytes;
};

Traits traits_of(hwloc_topology_t machine, const Cpu& cpu) {
  Traits traits;
  for (const Cache& cache : cpu.caches) traits.cache_bytes.push_back(cache.reported_bytes.value_or(0));
  const int kind =
      hwloc_cpukinds_get_by_cpuset(machine, hwloc_get_pu_obj_by_os_index(machine, cpu.number)->cpuset, 0);
  unsigned count = 0;
  hwloc_info_s* facts = nullptr;
  if (kind < 0 ||
      hwloc_cpukinds_get_info(machine, kind, nullptr, &traits.efficiency, &count, &facts, 0) != 0) {
    return traits;
  }
  double capacity = 1;
  double megahertz = 1;
  for (const auto& [name, value] : std::span(facts, count)) {
    if (std::string_view(name) == "CoreType") traits.type = value;
    if (std::string_view(name) == "LinuxCapacity") capacity = std::strtod(value, nullptr);
    if (std::string_view(name) == "FrequencyMaxMHz") megahertz = std::strtod(value, nullptr);
  }
  traits.speed = capacity > 1 ? capacity : megahertz;
  return traits;
}

bool belongs_with(const Traits& traits, const Traits& fastest) {
  return traits.type == fastest.type && traits.cache_bytes == fastest.cache_bytes &&
         traits.speed >= least_speed_of_one_kind * fastest.speed;
}

std::string kind_name(const Traits& traits, size_t index) {
  std::string name = traits.type.empty() ? fmt::format("kind {}", index + 1) : traits.type;
  for (size_t level = 1; level < traits.cache_bytes.size(); ++level) {
    if (traits.cache_bytes[level] == 0) continue;
    name += fmt::format(", {} L{}", format_size(traits.cache_bytes[level]), level + 1);
  }
  return name;
}

}  // namespace

std::vector<std::string> assign_core_kinds(hwloc_topology* machine, std::span<Cpu> cpus) {
  std::vector<std::pair<Traits, Cpu*>> ranked;
  for (Cpu& cpu : cpus) ranked.emplace_back(traits_of(machine, cpu), &cpu);
  std::ranges::sort(ranked, std::greater(), [](const auto& entry) {
    return std::tie(entry.first.efficiency, entry.first.speed, entry.first.cache_bytes, entry.first.type);
  });
  std::vector<Traits> kinds;
  std::vector<std::string> names;
  for (const auto& entry : ranked) {
    const Traits& traits = entry.first;
    const auto kind =
        std::ranges::find_if(kinds, [&](const Traits& fastest) { return belongs_with(traits, fastest); });
    entry.second->kind = kind - kinds.begin();
    if (kind != kinds.end()) continue;
    names.push_back(kind_name(traits, kinds.size()));
    kinds.push_back(traits);
  }
  return names;
}

}  // namespace rafter::probe
