#include "compare/gpu_comparison.hpp"

#include <algorithm>
#include <map>

#include "compare/formats.hpp"
#include "schema/gpu_json.hpp"

namespace rafter::compare {

GpuComparison compare_gpu_reports(std::array<GpuReport, 2> reports) {
  GpuComparison comparison{std::move(reports)};
  const auto& [before, after] = comparison.reports;
  std::multimap<std::string_view, size_t> unmatched;
  for (size_t index = 0; index < before.kernels.size(); ++index)
    unmatched.emplace(before.kernels[index].name, index);
  std::vector<size_t> newcomers;
  for (size_t index = 0; index < after.kernels.size(); ++index) {
    const auto [first, last] = unmatched.equal_range(after.kernels[index].name);
    if (first == last) {
      newcomers.push_back(index);
      comparison.kernels.push_back({std::nullopt, index});
    } else {
      comparison.kernels.push_back({unmatched.extract(first).mapped(), index});
    }
  }
  if (newcomers.size() == 1 && unmatched.size() == 1) {
    comparison.kernels[newcomers.front()][0] = unmatched.begin()->second;
  } else {
    for (const auto& [name, index] : unmatched) comparison.kernels.push_back({index, std::nullopt});
  }
  return comparison;
}

json::Value to_json(const GpuComparison& comparison) {
  const auto pair_json = [](const GpuComparison::Pair& pair) {
    return json::Object{{"old", pair[0]}, {"new", pair[1]}};
  };
  return json::Object{{"format", gpu_comparison_format},
                      {"version", comparison_version},
                      {"kernels", json::list_of(comparison.kernels, pair_json)},
                      {"old", rafter::to_json(comparison.reports[0])},
                      {"new", rafter::to_json(comparison.reports[1])}};
}

}  // namespace rafter::compare
