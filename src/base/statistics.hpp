#pragma once

#include <span>

namespace rafter {

// Interpolates between the two nearest values. `values` must not be empty.
double quantile(std::span<const double> values, double share);
double median(std::span<const double> values);

// The interquartile range as a share of the median: what every `spread` field holds.
double spread(std::span<const double> values);

}  // namespace rafter
