// Arithmetic on one number at a time, in a loop whose iterations could share vectors.
#include <fmt/core.h>

#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> scalar_code(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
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
