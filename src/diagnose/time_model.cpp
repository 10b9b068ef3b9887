#include "diagnose/time_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/units.hpp"
#include "model/compute_limit.hpp"
#include "model/memory_limit.hpp"

namespace rafter::diagnose {
namespace {

// What the cores of the last ten years sustain, within about a third. Only the latency of an add is measured.
constexpr double instructions_per_cycle = 4.5;
constexpr double loads_per_cycle = 2;
constexpr double stores_per_cycle = 1;
constexpr double fma_cycles = 4;
constexpr double division_cycles = 13;
constexpr double load_cycles = 5;
constexpr double call_cycles = 4;  // with its return

void add_levels(const Subject& row, Limits& limits) {
  limits.level_seconds[Level::l1] =
      traffic_seconds(row, Level::l1, static_cast<double>(row.work().core_bytes()));
  if (row.loop.traffic) {
    for (const auto& [level, traffic] : row.loop.traffic->levels)
      limits.level_seconds[level] = traffic_seconds(row, level, static_cast<double>(traffic.bytes()));
  } else if (const auto& memory = row.loop.placement->memory; memory && memory->level != Level::l1) {
    limits.level_seconds[memory->level] = memory->fraction * row.loop.seconds;
  }
}

// Most dividers are 256 bits wide, and take a wider vector in two passes. A row may be too fast for that.
double divider_passes(const Subject& row) {
  if (main_class_of(row.work()).vector_bits <= 256) return 1;
  const InnerLoop& inner = *row.main_inner_loop();
  const double one_pass_seconds =
      row.seconds_of_cycles(row.iterations_of(inner) * divider_cycles(inner, row.work()));
  return row.loop.seconds < std::numbers::sqrt2 * one_pass_seconds ? 1 : 2;
}

void add_inner_loop(const Subject& row, const InnerLoop& inner, double iterations, Limits& limits) {
  const double cycle_seconds = row.seconds_of_cycles(iterations);
  if (inner.chain) limits.chain_seconds = cycle_seconds * chain_cycles(*inner.chain, row);
  limits.divider_seconds = cycle_seconds * divider_cycles(inner, row.work(), divider_passes(row));
  // Each taken branch ends a cycle's fetching: the loop's own, and each call and return.
  limits.issue_seconds = std::max(limits.issue_seconds, cycle_seconds * (1 + call_cycles * inner.calls));
  // A narrow access takes a port as long as a full vector does.
  double& l1_seconds = limits.level_seconds[Level::l1];
  l1_seconds = std::max(
      l1_seconds, cycle_seconds * std::max(inner.loads / loads_per_cycle, inner.stores / stores_per_cycle));
}

Limits limits_with(const Subject& row, const InnerLoop* inner) {
  Limits limits;
  if (const auto ceiling = model::instruction_ceiling(row.work(), row.loop.seconds, row.roofs))
    limits.arithmetic_seconds = ceiling->fraction * row.loop.seconds;
  limits.issue_seconds =
      std::min(row.seconds_of_cycles(static_cast<double>(row.work().instructions) / instructions_per_cycle),
               row.loop.seconds);
  add_levels(row, limits);
  if (inner && inner != row.main_inner_loop()) {
    const InnerLoop& was = *row.main_inner_loop();
    limits.issue_seconds *= static_cast<double>(inner->instructions) / std::max(was.instructions, 1);
    limits.level_seconds[Level::l1] *=
        static_cast<double>(inner->loads + inner->stores) / std::max(was.loads + was.stores, 1);
  }
  // Without the callees' counts, the row's totals do not tell how often the loop ran.
  if (inner && inner->unseen_calls == 0)
    add_inner_loop(row, *inner, row.iterations_of(*row.main_inner_loop()), limits);
  return limits;
}

}  // namespace

double Limits::traffic_seconds() const {
  double longest = 0;
  for (const auto& [level, its_seconds] : level_seconds) {
    if (level != Level::l1) longest = std::max(longest, its_seconds);
  }
  return longest;
}

double Limits::core_seconds() const {
  const double l1_seconds = level_seconds.contains(Level::l1) ? level_seconds.at(Level::l1) : 0;
  // Instructions that compete for the same ports and queues get in each other's way, as they do with traffic.
  // A chain or the divider leaves idle cycles, in which the rest is free.
  const double busy_seconds =
      overlapped_seconds(overlapped_seconds(arithmetic_seconds, l1_seconds), issue_seconds);
  return std::max({busy_seconds, chain_seconds, divider_seconds});
}

double Limits::seconds() const { return overlapped_seconds(core_seconds(), traffic_seconds()); }

void Limits::scale_instructions(double factor) {
  for (double* limit :
       {&arithmetic_seconds, &issue_seconds, &chain_seconds, &divider_seconds, &level_seconds[Level::l1]})
    *limit *= factor;
}

Limits limits_of(const Subject& row) { return limits_with(row, row.main_inner_loop()); }

Limits limits_of(const Subject& row, const InnerLoop& changed) { return limits_with(row, &changed); }

// A level's roof was measured with the levels above it at work, but with an idle core. A core that is as
// busy as its memory leaves gaps in its requests, and the two take a quarter longer than either.
double overlapped_seconds(double core_seconds, double traffic_seconds) {
  return std::cbrt(std::pow(core_seconds, 3) + std::pow(traffic_seconds, 3));
}

double core_seconds_within(double seconds, double traffic_seconds) {
  return std::cbrt(std::max(std::pow(seconds, 3) - std::pow(traffic_seconds, 3), 0.0));
}

FlopClass main_class_of(const Work& work) {
  const auto most =
      std::ranges::max_element(work.flops_by_class, {}, [](const auto& entry) { return entry.second; });
  return most == work.flops_by_class.end() ? FlopClass{} : most->first;
}

double divider_cycles(const InnerLoop& inner, const Work& work, double passes) {
  const bool is_double = main_class_of(work).precision != Precision::fp32;
  constexpr double integer_cycles = 7;
  return passes * (inner.divisions * (is_double ? 4.5 : 3.0) + inner.square_roots * (is_double ? 8.5 : 5.0)) +
         inner.integer_divisions * integer_cycles;
}

double traffic_seconds(const Subject& row, Level level, double bytes) {
  auto roof =
      row.work().core_bytes() > 0 ? row.roofs.find(level, model::nearest_pattern(row.work())) : std::nullopt;
  if (!roof) roof = row.roofs.fastest(level, &MemoryRoof::gbytes_per_s);
  return roof ? bytes / giga / roof->gbytes_per_s : 0;
}

double chain_cycles(const Chain& chain, const Subject& row) {
  const auto adds = row.roofs.highest(Precision::fp64, ComputeKind::chain);
  const double add_cycles = adds ? 1 / (adds->gflops * giga) / row.seconds_of_cycles(1) : fma_cycles;
  return chain.adds * add_cycles + chain.multiplies * std::max(add_cycles, 3.0) + chain.fmas * fma_cycles +
         chain.divisions * division_cycles + chain.loads * load_cycles + chain.others;
}

double speedup_to(const Subject& row, const Limits& after) {
  return after.seconds() > 0 ? row.loop.seconds / after.seconds() : 1;
}

double speedup_between(const Subject& row, const Limits& before, const Limits& after) {
  if (before.seconds() <= 0 || after.seconds() <= 0) return 1;
  const double explained = std::min(before.seconds() / row.loop.seconds, 1.0);
  return 1 / (1 - explained + explained * after.seconds() / before.seconds());
}

bool explains_time(const Subject& row, double limit_seconds) {
  const double share = limit_seconds / row.loop.seconds;
  return share >= 0.6 && share <= 1.6;
}

}  // namespace rafter::diagnose
