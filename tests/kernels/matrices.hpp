#pragma once

#include <functional>
#include <vector>

#include "kernels/core/random.hpp"

namespace rafter::kernels {

using ColumnsOfRow = std::function<std::vector<size_t>(size_t row)>;

// With random values. The columns stay as they are given.
template <class T, class Index = int32_t>
CsrMatrix<T, Index> matrix_with(size_t rows, size_t cols, const ColumnsOfRow& columns_of_row) {
  std::vector<Index> starts{0}, columns;
  for (size_t row = 0; row < rows; ++row) {
    for (const size_t column : columns_of_row(row)) {
      if (column < cols) columns.push_back(column);
    }
    starts.push_back(columns.size());
  }
  return {rows, cols, Array<Index>(starts), Array<Index>(columns), random_array<T>(columns.size(), 3)};
}

// Unsorted, and now and then repeated.
inline std::vector<size_t> any_columns(size_t row, size_t count, size_t cols) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < count; ++i) columns.push_back(random_bits(row, i) % cols);
  return columns;
}

}  // namespace rafter::kernels
