#pragma once

#include "rafter/matrix_view.hpp"
#include "support/libraries.hpp"

namespace rafter::support {

// A CBLAS library, called as Rafter's functions are.
template <class T>
class Blas {
 public:
  explicit Blas(void* library) : library_(library) {}

  void gemm(T alpha, MatrixView<const T> a, MatrixView<const T> b, T beta, MatrixView<T> c) const {
    const auto turn = [&](MatrixView<const T> matrix) {
      return matrix.layout() == c.layout() ? as_it_is : transposed;
    };
    gemm_(order_of(c), turn(a), turn(b), c.rows(), c.cols(), a.cols(), alpha, a.data(), a.leading_dimension(),
          b.data(), b.leading_dimension(), beta, c.data(), c.leading_dimension());
  }

  void gemv(T alpha, MatrixView<const T> a, std::span<const T> x, T beta, std::span<T> y) const {
    gemv_(order_of(a), as_it_is, a.rows(), a.cols(), alpha, a.data(), a.leading_dimension(), x.data(), 1,
          beta, y.data(), 1);
  }

 private:
  static constexpr int row_major = 101, column_major = 102, as_it_is = 111, transposed = 112;
  static constexpr bool is_float = std::is_same_v<T, float>;
  static int order_of(MatrixView<const T> matrix) { return matrix.is_row_major() ? row_major : column_major; }

  using Gemm = void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  using Gemv = void(int, int, int, int, T, const T*, int, const T*, int, T, T*, int);
  void* library_;
  Gemm* gemm_ = function_in<Gemm>(library_, is_float ? "cblas_sgemm" : "cblas_dgemm");
  Gemv* gemv_ = function_in<Gemv>(library_, is_float ? "cblas_sgemv" : "cblas_dgemv");
};

}  // namespace rafter::support
