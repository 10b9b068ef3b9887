// What one time step costs.
#pragma once

#include "kernels/diffusion/wavefront.hpp"
#include "ladder/caches.hpp"

namespace rafter::kernels {

struct DiffusionCosts {
  size_t rows;
  size_t cols;
  size_t value_bytes;
  Diffusion diffusion;
  std::vector<ladder::Cache> caches;

  ladder::Cost by_columns(size_t stride) const;
  ladder::Cost by_rows(size_t tile_cols) const;
  // With the points of the halos, which are computed twice.
  ladder::Cost by_wavefront(const Wavefront& plan, size_t lanes) const;

  size_t updated(size_t extent) const {
    return diffusion.edges == GridEdges::fixed ? std::max<size_t>(extent, 2) - 2 : extent;
  }
  double grid_bytes() const { return static_cast<double>(rows * cols * value_bytes); }
};

}  // namespace rafter::kernels
