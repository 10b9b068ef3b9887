// The lower rungs of gemm. Each gives c = a b.
#pragma once

#include "kernels/core/matrices.hpp"
#include "kernels/core/scratch.hpp"
#include "kernels/core/tuning.hpp"

namespace rafter::kernels {

template <class T>
void multiply_by_dots(Rows<const T> a, Rows<const T> b, Rows<T> c) {
  for (size_t row = 0; row < c.count; ++row) {
    for (size_t col = 0; col < c.width; ++col) {
      T sum = 0;
      for (size_t k = 0; k < a.width; ++k) sum += a[row][k] * b[k][col];
      c[row][col] = sum;
    }
  }
}

// With `add_product(a, b, c)` for each block of b, of that many rows and columns.
template <class T, class AddProduct>
void multiply_by_blocks(Rows<const T> a, Rows<const T> b, Rows<T> c, size_t block_rows, size_t block_cols,
                        bool packs, const AddProduct& add_product) {
  for (size_t row = 0; row < c.count; ++row) std::fill_n(c[row], c.width, T{0});
  for (size_t col = 0; col < b.width; col += block_cols) {
    for (size_t k = 0; k < b.count; k += block_rows) {
      Rows<const T> block =
          b.block(k, col, std::min(block_rows, b.count - k), std::min(block_cols, b.width - col));
      if (packs) {
        const Rows<T> packed{thread_scratch<T>(block.count * block_cols), block.count, block.width,
                             block_cols};
        for (size_t row = 0; row < block.count; ++row) std::copy_n(block[row], block.width, packed[row]);
        block = packed;
      }
      add_product(a.block(0, k, a.count, block.count), block, c.block(0, col, c.count, block.width));
    }
  }
}

}  // namespace rafter::kernels
