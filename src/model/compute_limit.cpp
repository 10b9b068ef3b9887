#include "model/compute_limit.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace rafter::model {
namespace {

constexpr double negligible_share = 0.05;

double share_of_flops(uint64_t part, const Work& work) {
  return static_cast<double>(part) / static_cast<double>(work.flops());
}

// Adds can run beside FMAs on some cores, but only work that has both gains from it: neither part can
// outrun its own units. Holding dgemm to the mixed roof would ask for the impossible.
double peak_gflops(const ComputeRoof& peak, double fma_share, const Roofs& roofs) {
  const auto mixed = roofs.highest(peak.precision, ComputeKind::fma_add);
  const auto add = roofs.highest(peak.precision, ComputeKind::add);
  if (!mixed || !add) return peak.gflops;
  const double nanoseconds_per_flop =
      std::max({1 / mixed->gflops, fma_share / peak.gflops, (1 - fma_share) / add->gflops});
  return std::max(peak.gflops, 1 / nanoseconds_per_flop);
}

// The measured ceiling for one class of instruction.
std::optional<ComputeRoof> ceiling_of(const FlopClass& flop_class, bool uses_fma, const Roofs& roofs) {
  const auto [precision, bits] = flop_class;
  if (flop_class.is_scalar() && !uses_fma) return roofs.highest(precision, ComputeKind::scalar);
  // A width that was not measured issues as many instructions a second as the nearest that was.
  std::optional<ComputeRoof> nearest;
  for (const ComputeRoof& roof : roofs.compute) {
    if (roof.precision != precision || roof.kind != (uses_fma ? ComputeKind::fma : ComputeKind::add))
      continue;
    if (!nearest || std::abs(roof.vector_bits - bits) < std::abs(nearest->vector_bits - bits)) nearest = roof;
  }
  if (!nearest) return std::nullopt;
  nearest->gflops *= static_cast<double>(bits) / std::max(nearest->vector_bits, 1);
  nearest->vector_bits = bits;
  if (flop_class.is_scalar()) nearest->kind = ComputeKind::scalar;
  return nearest;
}

}  // namespace

std::optional<Precision> precision_without_roof(const Work& work, const Roofs& roofs) {
  for (const auto& [flop_class, count] : work.flops_by_class) {
    if (count > 0 && !roofs.peak(flop_class.precision) && share_of_flops(count, work) > negligible_share) {
      return flop_class.precision;
    }
  }
  return std::nullopt;
}

std::optional<ComputeLimit> compute_limit(const Work& work, double seconds, const Roofs& roofs) {
  double least_seconds = 0;
  double spread = 0;
  for (const auto& [flop_class, count] : work.flops_by_class) {
    const auto peak = roofs.peak(flop_class.precision);
    if (count == 0 || !peak) continue;
    least_seconds +=
        static_cast<double>(count) / giga / peak_gflops(*peak, share_of_flops(work.fma_flops, work), roofs);
    spread = std::max(spread, peak->spread);
  }
  if (least_seconds == 0) return std::nullopt;
  return ComputeLimit{.gflops = static_cast<double>(work.flops()) / giga / least_seconds,
                      .fraction = least_seconds / seconds,
                      .spread = spread};
}

std::optional<Ceiling> instruction_ceiling(const Work& work, double seconds, const Roofs& roofs) {
  const bool uses_fma = work.fma_flops > work.flops() / 2;
  Ceiling ceiling;
  double least_seconds = 0;
  double longest_part_seconds = 0;
  for (const auto& [flop_class, count] : work.flops_by_class) {
    const auto roof = ceiling_of(flop_class, uses_fma, roofs);
    if (!roof || roof->gflops == 0) continue;
    const double part_seconds = static_cast<double>(count) / giga / roof->gflops;
    least_seconds += part_seconds;
    if (part_seconds <= longest_part_seconds) continue;
    longest_part_seconds = part_seconds;
    ceiling = {.kind = roof->kind, .vector_bits = roof->vector_bits};
  }
  if (least_seconds == 0) return std::nullopt;
  ceiling.gflops = static_cast<double>(work.flops()) / giga / least_seconds;
  ceiling.fraction = least_seconds / seconds;
  return ceiling;
}

std::optional<Ceiling> matching_chain(const Work& work, double seconds, const Roofs& roofs) {
  // Any slow loop can run at this rate by chance, so the match must be close and the code must look like a
  // reduction: the measured chain has neither FMA nor division, and little besides its adds.
  constexpr double closeness = 0.12;
  constexpr uint64_t most_instructions_per_flop = 6;
  if (work.flops() == 0 || work.instructions / work.flops() >= most_instructions_per_flop)
    return std::nullopt;
  if (share_of_flops(work.fma_flops + work.division_flops, work) > negligible_share) return std::nullopt;
  for (const auto& [flop_class, count] : work.flops_by_class) {
    const auto chain = roofs.highest(flop_class.precision, ComputeKind::chain);
    if (!chain || !flop_class.is_scalar() || share_of_flops(count, work) < 1 - negligible_share) continue;
    const double fraction = static_cast<double>(work.flops()) / giga / seconds / chain->gflops;
    if (std::abs(fraction - 1) > closeness) break;
    return Ceiling{ComputeKind::chain, chain->vector_bits, chain->gflops, fraction};
  }
  return std::nullopt;
}

}  // namespace rafter::model
