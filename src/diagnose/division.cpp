// A loop that waits for the divider, with divisions that multiplications could replace.
#include <fmt/core.h>

#include <utility>

#include "diagnose/core_changes.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {
namespace {

std::string division_remedy(const InnerLoop& inner) {
  if (inner.invariant_divisions > 0)
    return "Take the reciprocal before the loop and multiply by it, or build with -freciprocal-math; either "
           "changes the last bit.";
  if (inner.repeated_divisions > 0)
    return "Take the divisor's reciprocal once and multiply by it, or build with -freciprocal-math; either "
           "changes the last bit.";
  return "Make the divisor a constant that the compiler can see, or keep the remainder in a counter that "
         "wraps.";
}

}  // namespace

std::optional<Advice> division(const Subject& row) {
  const InnerLoop* inner = core_bound_loop(row);
  if (!inner || inner->calls > 0) return std::nullopt;
  const int avoidable = inner->invariant_divisions + inner->repeated_divisions;
  if (avoidable + inner->integer_divisions == 0) return std::nullopt;
  InnerLoop mended = *inner;
  mended.divisions -= avoidable;
  if (avoidable == 0) {
    constexpr int instructions_per_constant_division = 4;
    mended.instructions += instructions_per_constant_division * std::exchange(mended.integer_divisions, 0);
  }
  const Limits before = limits_of(row);
  Limits after = before;
  after.divider_seconds *= divider_cycles(mended, row.work()) / divider_cycles(*inner, row.work());
  after.issue_seconds *= static_cast<double>(mended.instructions) / std::max(inner->instructions, 1);
  // In a chain, a division costs its latency.
  if (inner->chain && inner->chain->divisions > 0 && mended.divisions + mended.square_roots == 0 &&
      inner->repeated_divisions == 0) {
    mended.chain->multiplies += std::exchange(mended.chain->divisions, 0);
    after.chain_seconds *= chain_cycles(*mended.chain, row) / chain_cycles(*inner->chain, row);
  }
  if (!explains_time(row, before.core_seconds())) return std::nullopt;

  const int named = avoidable > 0 ? avoidable : inner->integer_divisions;
  const char* divisor =
      avoidable > 0 && inner->invariant_divisions == 0 ? "a value that it has just divided by"
      : inner->repeated_divisions > 0 ? "values that stay the same or that it has just divided by"
                                      : "a value that the loop does not change";
  return Advice{.evidence = fmt::format(
                    "{} waits for the divider: each iteration has {} by {}.", where(row.loop, inner->line),
                    format_plural(named, avoidable > 0 ? "division" : "integer division"), divisor),
                .change = division_remedy(*inner),
                .speedup = speedup_of_core(row, *inner, after)};
}

}  // namespace rafter::diagnose
