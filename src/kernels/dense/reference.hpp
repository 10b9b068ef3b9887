#pragma once

#include "rafter/matrix_view.hpp"

namespace rafter::kernels::reference {

// The sums are formed in a wider type.
template <class T>
void gemm(T alpha, MatrixView<const T> a, MatrixView<const T> b, T beta, MatrixView<T> c) {
  using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  for (size_t row = 0; row < c.rows(); ++row) {
    for (size_t col = 0; col < c.cols(); ++col) {
      Wide sum = 0;
      for (size_t k = 0; alpha != 0 && k < a.cols(); ++k) sum += Wide{a(row, k)} * b(k, col);
      c(row, col) = static_cast<T>(alpha * sum + (beta == 0 ? 0 : Wide{beta} * c(row, col)));
    }
  }
}

template <class T>
void gemv(T alpha, MatrixView<const T> a, std::span<const T> x, T beta, std::span<T> y) {
  gemm<T>(alpha, a, {x, x.size(), 1}, beta, {y, y.size(), 1});
}

}  // namespace rafter::kernels::reference
