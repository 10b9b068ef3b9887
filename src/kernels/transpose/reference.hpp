#pragma once

#include "rafter/matrix_view.hpp"

namespace rafter::kernels::reference {

template <class T>
void transpose(MatrixView<const T> a, MatrixView<T> b) {
  for (size_t row = 0; row < a.rows(); ++row) {
    for (size_t col = 0; col < a.cols(); ++col) b(col, row) = a(row, col);
  }
}

}  // namespace rafter::kernels::reference
