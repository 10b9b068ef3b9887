#include "diagnose/core_changes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnose/wording.hpp"
#include "model/compute_limit.hpp"

namespace rafter::diagnose {

double scalar_share_of(const Work& work) {
  uint64_t flops = 0;
  for (const auto& [flop_class, count] : work.flops_by_class) flops += flop_class.is_scalar() ? count : 0;
  return flops > 0 ? static_cast<double>(flops) / static_cast<double>(work.flops()) : 0;
}

int widest_bits(const Subject& row) {
  const auto peak = row.roofs.peak(main_class_of(row.work()).precision);
  return peak ? peak->vector_bits : 0;
}

double widening_of(const Subject& row) {
  const FlopClass flop_class = main_class_of(row.work());
  const auto peak = row.roofs.peak(flop_class.precision);
  if (!peak || row.work().flops() == 0) return 1;
  // Some cores run their widest vectors as two halves.
  int bits = peak->vector_bits;
  for (const ComputeRoof& roof : row.roofs.compute) {
    if (roof.precision == peak->precision && roof.kind == peak->kind && roof.gflops > 0.85 * peak->gflops)
      bits = std::min(bits, roof.vector_bits);
  }
  return std::max(
      static_cast<double>(bits) / std::max(flop_class.vector_bits, element_bits(flop_class.precision)), 1.0);
}

const InnerLoop* core_bound_loop(const Subject& row) {
  const InnerLoop* inner = row.main_inner_loop();
  const auto stalls = [](const Stream& stream) {
    return stream.conflict_share > 0.1 || stream.falsely_shared_share > 0.1;
  };
  if (!inner || inner->chased_loads > 0 || std::ranges::any_of(row.loop.streams, stalls)) return nullptr;
  // Latencies within an iteration are not modelled, and cost up to this much where few iterations overlap.
  constexpr double most_unexplained = 3;
  return most_unexplained * limits_of(row).core_seconds() >= row.loop.seconds ? inner : nullptr;
}

bool could_use_vectors(const Subject& row, const InnerLoop& inner) {
  // Each square root has a branch that sets errno.
  if (inner.scattered_accesses > 0 || inner.branches > inner.square_roots || inner.integer_divisions > 0)
    return false;
  if (inner.chain && !inner.chain->is_reduction) return false;
  // A loop that makes few iterations at a time is mostly outside its body, or is seen to break off its walk.
  constexpr double least_share = 0.8;
  constexpr uint64_t fewest_iterations = 32;
  const auto is_short = [&](const Stream& stream) {
    return stream.loop_address == inner.address && stream.stride_bytes.value_or(0) != 0 &&
           stream.run_accesses < fewest_iterations;
  };
  return inner.share >= least_share && std::ranges::none_of(row.loop.streams, is_short);
}

Limits with_fma(const Subject& row, const InnerLoop& inner, Limits limits) {
  if (inner.fusable_multiplies == 0 || inner.arithmetic == 0 || inner.instructions == 0 ||
      !row.roofs.highest(main_class_of(row.work()).precision, ComputeKind::fma)) {
    return limits;
  }
  Work fused = row.work();
  fused.fma_flops = fused.flops();
  const auto ceiling = model::instruction_ceiling(fused, row.loop.seconds, row.roofs);
  const double saved_share = static_cast<double>(inner.fusable_multiplies) / inner.arithmetic;
  // Where adders are units of their own, an FMA can leave them idle and gain nothing.
  limits.arithmetic_seconds = std::max(limits.arithmetic_seconds * (1 - saved_share),
                                       ceiling ? 2 * saved_share * ceiling->fraction * row.loop.seconds : 0);
  limits.issue_seconds *= 1 - static_cast<double>(inner.fusable_multiplies) / inner.instructions;
  if (inner.chain && limits.chain_seconds > 0) {
    Chain chain = *inner.chain;
    const int pairs = std::min(chain.adds, inner.fusable_multiplies);
    chain.adds -= pairs;
    chain.multiplies -= std::min(chain.multiplies, pairs);
    chain.fmas += pairs;
    limits.chain_seconds *= chain_cycles(chain, row) / chain_cycles(*inner.chain, row);
  }
  return limits;
}

InnerLoop optimised(InnerLoop inner) {
  const int accesses = std::max(inner.loads + inner.stores - inner.fixed_accesses, 0);
  inner.stores = std::min(inner.stores, accesses / 2);
  inner.loads = accesses - inner.stores;
  inner.instructions = inner.arithmetic + accesses + 2;
  inner.fixed_accesses = inner.calls = 0;
  if (inner.chain) inner.chain->loads = 0;
  return inner;
}

double speedup_of_core(const Subject& row, const InnerLoop& inner, const Limits& after) {
  const Limits before = limits_of(row);
  const double traffic = std::min(before.traffic_seconds(), row.loop.seconds);
  const double core = core_seconds_within(row.loop.seconds, traffic);
  const double shrinkage = 1 - inner.share + inner.share * after.core_seconds() / before.core_seconds();
  return row.loop.seconds / overlapped_seconds(core * shrinkage, traffic);
}

double speedup_of_part(const InnerLoop& inner, double speedup) {
  return 1 / (1 - inner.share + inner.share / speedup);
}

std::string simd_directive(const Subject& row, const InnerLoop& inner) {
  return fmt::format("`{} simd{}`", is_fortran(row.loop) ? "!$omp" : "#pragma omp",
                     inner.chain ? " reduction(...)" : "");
}

std::string vector_flags(const Subject& row) {
  return widest_bits(row) == 512 ? "-march=native -mprefer-vector-width=512" : "-march=native";
}

}  // namespace rafter::diagnose
