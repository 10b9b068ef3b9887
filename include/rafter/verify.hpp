#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace rafter {

// A value passes if it is within any one of these. NaN passes against NaN only, and an infinity against
// itself.
struct Tolerance {
  double absolute = 0;
  double relative = 0;  // to the expected value
  uint64_t ulps = 0;    // units in the last place
};

struct Agreement {
  size_t mismatches = 0;
  std::optional<size_t> first_mismatch;
  // Over the pairs in which both are finite; the relative error leaves out those that expect 0.
  double largest_absolute_error = 0;
  double largest_relative_error = 0;
  uint64_t largest_ulps = 0;

  explicit operator bool() const { return mismatches == 0; }
};

// Throws std::invalid_argument if the sizes differ, or for a tolerance that is negative or NaN.
Agreement verify(std::span<const float> actual, std::span<const float> expected, Tolerance tolerance);
Agreement verify(std::span<const double> actual, std::span<const double> expected, Tolerance tolerance);

// The steps from one number to the other. The two zeros are the same, and NaN is UINT64_MAX from all.
uint64_t ulps_between(float first, float second);
uint64_t ulps_between(double first, double second);

}  // namespace rafter
