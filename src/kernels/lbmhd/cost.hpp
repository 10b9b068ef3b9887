#pragma once

#include "kernels/lbmhd/directions.hpp"
#include "ladder/cost.hpp"

namespace rafter::kernels::mhd {

// Of one step. With two lattices, each line of the second is fetched before it is overwritten.
inline ladder::Cost step_cost(size_t points, size_t value_bytes, double flops_per_point, bool is_in_place) {
  const auto bytes = static_cast<double>(points * component_count * value_bytes);
  return {.flops = flops_per_point * static_cast<double>(points),
          .load_bytes = bytes,
          .store_bytes = bytes,
          .read_bytes = is_in_place ? bytes : 2 * bytes,
          .written_bytes = bytes};
}

}  // namespace rafter::kernels::mhd
