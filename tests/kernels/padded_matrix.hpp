#pragma once

#include "kernels/core/random.hpp"
#include "rafter/matrix_view.hpp"

namespace rafter::kernels {

// A random matrix inside a larger array, at no useful alignment, so that a stray store shows.
template <class T>
struct PaddedMatrix {
  PaddedMatrix(size_t rows, size_t cols, uint64_t seed, MatrixLayout layout = MatrixLayout::row_major,
               size_t gap = 3)
      : values(random_array<T>((rows + gap) * (cols + gap) + 40, seed)),
        view(std::span(values).subspan(1 + (rows + cols) % 19), rows, cols, layout,
             (layout == MatrixLayout::row_major ? cols : rows) + gap) {}

  Array<T> values;
  MatrixView<T> view;
};

inline constexpr MatrixLayout both_layouts[]{MatrixLayout::row_major, MatrixLayout::column_major};

}  // namespace rafter::kernels
