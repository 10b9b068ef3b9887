#include "model/region_placement.hpp"

#include <fmt/core.h>

#include <limits>

#include "model/placement.hpp"
#include "model/roofs.hpp"
#include "schema/names.hpp"

namespace rafter::model {
namespace {

// Declared bytes have no mix of loads and stores, so each level keeps only the roof that the plot draws.
void keep_roofs_for(const Region& region, Machine& machine) {
  const Roofs roofs = roofs_at(machine, region.row.concurrency_per_node());
  std::erase_if(machine.memory, [&](const MemoryRoof& roof) {
    const auto fastest = roofs.fastest(roof.level, &MemoryRoof::core_gbytes_per_s);
    return region.declared->level.value_or(roof.level) != roof.level || !fastest ||
           roof.pattern != fastest->pattern;
  });
}

// Declared FLOPs have no width, so nothing but the peak limits them.
Loop declared_row(const Region& region, const Machine& machine) {
  Loop row = region.row;
  const DeclaredWork& declared = *region.declared;
  const auto peak = roofs_at(machine, row.concurrency_per_node()).peak(declared.precision);
  row.work->flops_by_class = {{{declared.precision, peak ? peak->vector_bits : 0}, declared.flops}};
  // A level that is declared is as certain as one that a footprint shows.
  constexpr uint64_t beyond_caches = std::numeric_limits<uint64_t>::max();
  if (declared.level) row.footprint = {beyond_caches, beyond_caches};
  row.samples = 0;  // its time is not sampled
  return row;
}

void place_region(Region& region, const Machine& machine) {
  Profile alone{.loops = {region.row}, .machine = machine};
  if (region.declared) {
    alone.loops.front() = declared_row(region, machine);
    keep_roofs_for(region, alone.machine);
  }
  place_loops(alone);
  Loop& row = region.row;
  row.placement = alone.loops.front().placement;
  row.no_roof_reason = alone.loops.front().no_roof_reason;
  if (!region.declared || !row.placement) return;
  row.placement->ceiling.reset();
  if (region.declared->level && alone.machine.memory.empty()) {
    row.placement.reset();
    row.no_roof_reason = fmt::format("this machine has no roof for {}", name_of(*region.declared->level));
  } else if (region.declared->level) {
    row.placement->certain = true;
  }
}

}  // namespace

void place_regions(Profile& profile) {
  for (Region& region : profile.regions) place_region(region, profile.machine);
}

}  // namespace rafter::model
