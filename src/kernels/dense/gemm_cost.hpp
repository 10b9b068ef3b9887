#pragma once

#include "kernels/dense/gemm_simd.hpp"
#include "ladder/caches.hpp"

namespace rafter::kernels {

// What c = a b costs one thread, for a c of rows x cols.
struct GemmCosts {
  size_t rows;
  size_t cols;
  size_t depth;
  size_t value_bytes;
  std::vector<ladder::Cache> caches;

  ladder::Cost by_dots() const;
  // Each row of c gathers rows of a block of b.
  ladder::Cost by_rows(size_t block_rows, size_t block_cols, bool packs) const;
  ladder::Cost by_tiles(const GemmBlocks& blocks) const;
};

}  // namespace rafter::kernels
