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
  if (inner->fusable_multiplies == 0 ||
      !row.roofs.highest(main_class_of(row.work()).precision, ComputeKind::fma))
    return std::nullopt;
  Limits after = with_fma(row, *inner, before);
  if (!explains_time(row, before.seconds())) {
    // A regular loop that is slower than its limits waits for latencies within its iterations, as a
    // polynomial does. The core overlaps as many of those as fit its queue of arithmetic.
    if (inner->chain || inner->branches > 0 || inner->scattered_accesses > 0 ||
        inner->arithmetic < 2 * (inner->loads + inner->stores))
      return std::nullopt;
    after = before;
    after.scale_instructions(1 - static_cast<double>(inner->fusable_multiplies) / inner->arithmetic);
  }
  return Advice{
      .evidence = fmt::format(
          "{} has no fused multiply-adds, though {} of the {} arithmetic instructions of an iteration are "
          "a multiply and the add of its product.",
          where(row.loop, inner->line), 2 * inner->fusable_multiplies, inner->arithmetic),
      .change = "Build with -march=native -ffp-contract=fast, which changes results in their last bit.",
      .speedup = speedup_of_core(row, *inner, after)};
}

}  // namespace rafter::diagnose
