// Vector code that was built for an older processor.
#include <fmt/core.h>

#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> narrow_vectors(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  if (!inner || inner->calls > 0 || row.work().flops() == 0 || scalar_share_of(row.work()) > 0.1)
    return std::nullopt;
  const double widening = widening_of(row);
  if (widening < 2 || !could_use_vectors(row, *inner)) return std::nullopt;
  Limits after = with_fma(row, *inner, limits_of(row));
  after.scale_instructions(1 / widening);
  return Advice{.evidence = fmt::format("{} is limited by its instructions, and does {} in {}-bit vectors "
                                        "where this processor has {} bits.",
                                        where(row.loop, inner->line),
                                        format_count(static_cast<double>(row.work().flops()), "FLOP"),
                                        main_class_of(row.work()).vector_bits, widest_bits(row)),
                .change = fmt::format("Build with {}, and widen any intrinsics.", vector_flags(row)),
                .speedup = speedup_of_core(row, *inner, after)};
}

}  // namespace rafter::diagnose
