#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "schema/machine.hpp"

namespace rafter::probe {

// A loop of arithmetic on registers only.
struct ComputeKernel {
  Precision precision = Precision::fp64;
  ComputeKind kind = ComputeKind::fma;
  int vector_bits = 0;
  int flops_per_iteration = 0;
  // Returns the sum of its accumulators, to which every FMA and every add of the chain adds 1 for each lane.
  double (*run)(size_t iterations) = nullptr;
};

// For the best instruction set that this processor has, narrowest first. Kernels that agree in precision,
// kind and width are alternatives, of which the fastest sets the roof.
std::vector<ComputeKernel> compute_kernels();

// The name of that instruction set.
std::string simd_name();

}  // namespace rafter::probe
