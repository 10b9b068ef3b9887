// Multiplies and adds that one instruction could do together.
#include <fmt/core.h>

#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> no_fma(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  // A compiler that may use FMAs has its reasons for the pairs that it leaves.
  if (!inner || inner->calls > 0 || row.work().fma_flops > row.work().flops() / 20) return std::nullopt;
  const Limits before = limits_of(row);
  if (!explains_time(row, before.core_seconds())) return std::nullopt;
  return Advice{
      .evidence = fmt::format(
          "{} has no fused multiply-adds, though {} of the {} arithmetic instructions of an iteration are "
          "a multiply and the add of its product.",
          where(row.loop, inner->line), 2 * inner->fusable_multiplies, inner->arithmetic),
      .change = "Build with -march=native -ffp-contract=fast, which changes results in their last bit.",
      .speedup = speedup_of_core(row, *inner, with_fma(row, *inner, before))};
}

}  // namespace rafter::diagnose
