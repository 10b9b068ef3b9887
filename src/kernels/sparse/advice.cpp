#include "kernels/sparse/advice.hpp"

#include <fmt/core.h>

#include <cmath>

namespace rafter::kernels {

std::optional<std::string> advise_format(const Ladder& ladder) {
  const auto timed = [&](std::string_view variant) -> const Rung* {
    const auto rung = std::ranges::find(ladder.rungs, variant, &Rung::variant);
    return rung == ladder.rungs.end() || rung->fault ? nullptr : &*rung;
  };
  const Rung *direct = timed("simd"), *best = timed("plan");
  if (direct == nullptr || best == nullptr) return std::nullopt;
  const auto is_clearly_faster = [](const Rung& one, const Rung& other) {
    return other.row.seconds > one.row.seconds * (1 + std::max({0.1, one.spread, other.spread}));
  };
  std::string call = "SpmvPlan(a)";
  const Rung& plan = *best;
  for (const auto& [variant, format] : {std::pair{"blocked", "blocked"},
                                        {timed("sell-16") ? "sell-16" : "sell", "sell"},
                                        {"diagonals", "diagonals"},
                                        {"tiles", "tiles"}}) {
    const Rung* rung = timed(variant);
    if (rung == nullptr || rung->storage->format == plan.storage->format || !is_clearly_faster(*rung, plan) ||
        rung->row.seconds > best->row.seconds)
      continue;
    best = rung;
    call = fmt::format("SpmvPlan(a, SpmvFormat::{})", format);
  }
  if (!is_clearly_faster(*best, *direct))
    return "Use spmv() on the CSR arrays as they are: no other format is clearly faster.";
  return fmt::format(
      "Use {}, which stores {}. It is {:.2f}x as fast as spmv() on the CSR arrays, and repays its set-up "
      "after {:.0f} products.",
      call, best->storage->format, direct->row.seconds / best->row.seconds,
      std::max(std::ceil(best->storage->setup_seconds / (direct->row.seconds - best->row.seconds)), 2.0));
}

}  // namespace rafter::kernels
