// Arithmetic on one number at a time, in a loop whose iterations could share vectors.
#include <fmt/core.h>

#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {
namespace {

// Even its counter is reloaded, so that no access is seen to walk, and each operand passes through a
// variable.
bool is_unoptimised(const InnerLoop& inner) {
  return inner.chain && inner.chain->loads > 0 && inner.branches == 0 && inner.arithmetic > 0 &&
         inner.fixed_accesses + inner.scattered_accesses == inner.loads + inner.stores &&
         inner.fixed_accesses >= inner.arithmetic + inner.scattered_accesses && inner.scattered_accesses > 0;
}

Advice advise_optimising(const Subject& row, const InnerLoop& inner) {
  return {.evidence = fmt::format("{} keeps its variables in memory, as unoptimised code does: an iteration "
                                  "has {} loads and stores of them for {}.",
                                  where(row.loop, inner.line), inner.fixed_accesses,
                                  format_plural(inner.flops, "FLOP")),
          .change = "Build with -O2 or -O3, and profile again.",
          .speedup = speedup_of_part(inner, speedup_to(row, limits_of(row, optimised(inner))))};
}

}  // namespace

std::optional<Advice> scalar_code(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  if (inner && inner->calls == 0 && is_unoptimised(*inner)) return advise_optimising(row, *inner);
  if (!inner || inner->calls > 0 || scalar_share_of(row.work()) < 0.9 || !could_use_vectors(row, *inner))
    return std::nullopt;
  // What else such a loop does may have no vector form.
  constexpr int most_instructions_per_arithmetic = 8;
  if (inner->instructions > most_instructions_per_arithmetic * inner->arithmetic) return std::nullopt;
  const Limits before = limits_of(row);
  if (before.chain_seconds >= before.core_seconds())
    return std::nullopt;  // dependency-chain says why it is scalar

  const double lanes = widening_of(row);
  if (lanes < 2) return std::nullopt;
  Limits after = with_fma(row, *inner, before);
  after.scale_instructions(1 / lanes);
  return Advice{
      .evidence = fmt::format(
          "{} does {} one at a time, where this processor does {:g} at once, and its iterations walk through "
          "their arrays in order.",
          where(row.loop, inner->line), format_count(static_cast<double>(row.work().flops()), "FLOP"), lanes),
      .change = fmt::format("Build with -O3 {}{}. If it stays scalar and its arrays do not overlap, put {} "
                            "before it and add -fopenmp-simd.",
                            vector_flags(row), inner->square_roots > 0 ? " -fno-math-errno" : "",
                            simd_directive(row, *inner)),
      .speedup = speedup_of_core(row, *inner, after)};
}

}  // namespace rafter::diagnose
