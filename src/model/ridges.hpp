#pragma once

#include <span>
#include <vector>

#include "model/roofs.hpp"

namespace rafter::model {

// The roofs that were measured on exactly that many threads, with all their details.
Roofs roofs_measured_on(int threads, std::span<const ComputeRoof> compute,
                        std::span<const MemoryRoof> memory);

// The numbers of threads that have any roof, rising.
std::vector<int> measured_thread_counts(std::span<const ComputeRoof> compute,
                                        std::span<const MemoryRoof> memory);

// One for each precision, level and number of threads that has both roofs.
std::vector<Ridge> ridges_of(const Machine& machine);

}  // namespace rafter::model
