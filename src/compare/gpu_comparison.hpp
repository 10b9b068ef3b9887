#pragma once

#include "schema/gpu.hpp"
#include "schema/json_writer.hpp"

namespace rafter::compare {

struct GpuComparison {
  // A kernel's place in each report's list. One that is new or gone has only one.
  using Pair = std::array<std::optional<size_t>, 2>;

  std::array<GpuReport, 2> reports;
  std::vector<Pair> kernels;  // in the order of the new report, and then those that are gone

  const GpuKernel* kernel(const Pair& pair, size_t side) const {
    return pair[side] ? &reports[side].kernels[*pair[side]] : nullptr;
  }
};

// Kernels are matched by name. If that leaves one on each side, it was renamed.
GpuComparison compare_gpu_reports(std::array<GpuReport, 2> reports);

json::Value to_json(const GpuComparison& comparison);

}  // namespace rafter::compare
