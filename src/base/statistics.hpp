#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

namespace rafter {

// Interpolates between the two nearest values. `values` must not be empty.
double quantile(std::span<const double> values, double share);
double median(std::span<const double> values);

// The interquartile range as a share of the median: what every `spread` field holds.
double spread(std::span<const double> values);

// The entries with the largest values, the largest first.
template <class Key>
std::vector<std::pair<Key, double>> largest(const std::map<Key, double>& values, size_t most = 8) {
  std::vector<std::pair<Key, double>> sorted(values.begin(), values.end());
  std::ranges::sort(sorted, std::greater{}, &std::pair<Key, double>::second);
  sorted.resize(std::min(sorted.size(), most));
  return sorted;
}

}  // namespace rafter
