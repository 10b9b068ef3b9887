#include "model/placement.hpp"

#include <fmt/core.h>

#include "model/compute_limit.hpp"
#include "model/memory_limit.hpp"
#include "model/region_placement.hpp"
#include "model/roofs.hpp"
#include "model/traffic_limit.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::model {
namespace {

// Tuned libraries reach 80 to 95% of a roof that a bare probe measured.
constexpr double at_roof_fraction = 0.8;
// From here on, a limit explains most of a row's time.
constexpr double busy_fraction = 0.7;
// Below this, a roof explains too little of the time to be called a limit.
constexpr double far_below_fraction = 0.4;

// Code that is busy with instructions, such as unoptimised or integer code, takes most of its bytes from
// the stack and from small tables. That it matches an outer level's bandwidth is then chance.
bool is_instruction_heavy(const Loop& loop, const Machine& machine) {
  constexpr uint64_t least_streaming_bytes_per_instruction = 3;
  constexpr uint64_t vector_bytes_per_instruction = 10;
  constexpr double least_waiting_cpi = 0.4;
  const uint64_t bytes_per_instruction =
      loop.work->core_bytes() / std::max<uint64_t>(loop.work->instructions, 1);
  if (bytes_per_instruction < least_streaming_bytes_per_instruction) return true;
  // Codecs and parsers work on small blocks that lie all over a large buffer, and so have a wide footprint.
  constexpr double least_integer_waiting_cpi = 1.5;
  return bytes_per_instruction < vector_bytes_per_instruction &&
         cycles_per_instruction(loop, machine).value_or(1) <
             (loop.work->is_numerical() ? least_waiting_cpi : least_integer_waiting_cpi);
}

// Every core byte crosses L1, so a share of its roof is exact. A share of any other level's roof holds only
// if the row streams through that level.
bool is_level_certain(const MemoryJudgement& memory, const Loop& loop, const Machine& machine) {
  if (memory.limit.level == Level::l1) return !memory.reuses_cache || memory.limit.fraction >= busy_fraction;
  if (memory.reuses_cache) return false;
  return memory.limit.fraction < far_below_fraction ||
         (loop.footprint && !is_instruction_heavy(loop, machine));
}

// The nearest roof binds. The share of the compute roof is exact, though, so it wins against a level's share
// that may be too high: a blocked matrix product takes from L1 about as much as L3 could deliver.
bool compute_binds(const ComputeLimit& compute, double arithmetic_load, const MemoryLimit& memory,
                   bool level_certain) {
  if (compute.fraction >= memory.fraction) return true;
  if (arithmetic_load >= busy_fraction && arithmetic_load >= memory.fraction) return true;
  // Code that gets a third of the peak from data in outer levels has been blocked for the caches.
  if (!level_certain) return compute.fraction >= 0.3 || arithmetic_load >= 0.6;
  return memory.level != Level::l1 && compute.fraction >= busy_fraction;
}

Standing standing_of(double fraction, double spread, const Loop& loop) {
  if (is_clearly_above(fraction, spread, loop)) return Standing::above_roof;
  if (fraction >= at_roof_fraction) return Standing::at_roof;
  return fraction >= far_below_fraction ? Standing::below : Standing::far_below;
}

// A ceiling is worth naming if it is well under the roof and the row is at it.
bool explains_gap(const Ceiling& ceiling, const ComputeLimit& compute, const Loop& loop) {
  return ceiling.fraction >= busy_fraction && !is_clearly_above(ceiling.fraction, compute.spread, loop) &&
         ceiling.gflops < at_roof_fraction * compute.gflops;
}

std::optional<NearestLevel> nearest_memory_roof(const Loop& loop, const Machine& machine,
                                                const Roofs& roofs) {
  if (loop.traffic) return judge_traffic(loop, roofs);
  const auto memory = judge_memory(loop, machine, roofs);
  if (!memory) return std::nullopt;
  return NearestLevel{memory->limit, is_level_certain(*memory, loop, machine)};
}

std::optional<Placement> place(const Loop& loop, const Machine& machine, const Roofs& roofs) {
  const auto compute = compute_limit(*loop.work, loop.seconds, roofs);
  const auto memory = nearest_memory_roof(loop, machine, roofs);
  if (!compute && !memory) return std::nullopt;
  const auto ceiling = instruction_ceiling(*loop.work, loop.seconds, roofs);
  const double arithmetic_load = std::max(compute ? compute->fraction : 0, ceiling ? ceiling->fraction : 0);
  const bool level_certain = !memory || memory->is_certain;

  Placement placement{.compute = compute};
  if (memory) placement.memory = memory->limit;
  const bool above_memory = memory && is_clearly_above(memory->limit.fraction, memory->limit.spread, loop);
  const auto is_compute_nearer = [&] {
    if (!loop.traffic) return compute_binds(*compute, arithmetic_load, memory->limit, level_certain);
    return (arithmetic_load >= busy_fraction ? arithmetic_load : compute->fraction) >= memory->limit.fraction;
  };
  if (!memory || (compute && !above_memory && is_compute_nearer())) {
    placement.roof_fraction = compute->fraction;
    placement.standing = standing_of(compute->fraction, compute->spread, loop);
    placement.certain = level_certain || arithmetic_load >= busy_fraction;
    if (ceiling && explains_gap(*ceiling, *compute, loop)) placement.ceiling = ceiling;
  } else {
    placement.memory_bound = memory->limit.level;
    placement.roof_fraction = memory->limit.fraction;
    placement.standing = standing_of(memory->limit.fraction, memory->limit.spread, loop);
    placement.certain = level_certain;
  }
  // A loop that stores much of what it computes has no single chain, and one in DRAM has another excuse.
  const bool may_be_reduction =
      4 * loop.work->store_bytes <= loop.work->load_bytes && placement.memory_bound != Level::dram;
  if (!placement.ceiling && may_be_reduction && placement.roof_fraction < busy_fraction) {
    placement.ceiling = matching_chain(*loop.work, loop.seconds, roofs);
  }
  return placement;
}

void place_loop(Loop& loop, const Profile& profile) {
  loop.placement.reset();
  loop.no_roof_reason = why_no_rate(loop, profile.total);
  if (loop.kind == RowKind::interpreter) loop.no_roof_reason = "it is an interpreter's own code";
  if (loop.no_roof_reason) return;
  const Roofs roofs = roofs_at(profile.machine, loop.concurrency_per_node(), loop.nodes());
  if (const auto precision = precision_without_roof(*loop.work, roofs)) {
    loop.no_roof_reason = fmt::format("no roof was measured for its {} arithmetic", name_of(*precision));
    return;
  }
  loop.placement = place(loop, profile.machine, roofs);
  if (loop.placement) return;
  loop.no_roof_reason =
      loop.work->core_bytes() == 0 ? "it does no FLOPs and moves no bytes" : "no bandwidth was measured";
}

}  // namespace

void place_loops(Profile& profile) {
  for (Loop& loop : profile.loops) place_loop(loop, profile);
  place_regions(profile);
}

}  // namespace rafter::model
