#include "compare/work_likeness.hpp"

#include <array>
#include <cmath>

#include "base/statistics.hpp"

namespace rafter::compare {
namespace {

// Logarithms. The floor keeps a few stray FLOPs or stores from counting as a difference.
std::array<double, 4> signature_of(const Work& work) {
  const auto instructions = static_cast<double>(work.instructions);
  const auto logarithm = [&](uint64_t count) {
    return std::log(static_cast<double>(count) + instructions / 100 + 1);
  };
  return {logarithm(work.flops()), logarithm(work.load_bytes), logarithm(work.store_bytes),
          logarithm(work.instructions)};
}

}  // namespace

WorkLikeness work_likeness(const Loop& first, const Loop& second) {
  if (!first.work || !second.work) return {};
  std::array steps = signature_of(*second.work);
  const std::array from = signature_of(*first.work);
  for (size_t i = 0; i < steps.size(); ++i) steps[i] -= from[i];
  const double common_step = median(steps);
  double deviation = 0;
  for (const double step : steps) deviation += std::abs(step - common_step) / steps.size();

  const double tolerance = 0.005 + first.count_error.value_or(0) + second.count_error.value_or(0);
  const double flops_step =
      std::log(static_cast<double>(second.work->flops()) / static_cast<double>(first.work->flops()));
  constexpr double widest_tolerance = 0.05;
  return {.mix = std::exp(-deviation),
          .amount = std::exp(-std::abs(common_step)),
          .same_flops =
              first.work->is_numerical() && std::abs(flops_step) < std::min(tolerance, widest_tolerance)};
}

}  // namespace rafter::compare
