#pragma once

#include <span>

#include "rafter/matrix_view.hpp"

namespace rafter {

// As in BLAS, an operand whose factor is 0 is not read. For a transposed one, pass `a.transposed()`.
// Each throws std::invalid_argument if the shapes do not match, or if the result overlaps an input.

// y = alpha a x + beta y
void gemv(float alpha, MatrixView<const float> a, std::span<const float> x, float beta, std::span<float> y);
void gemv(double alpha, MatrixView<const double> a, std::span<const double> x, double beta,
          std::span<double> y);

// c = alpha a b + beta c
void gemm(float alpha, MatrixView<const float> a, MatrixView<const float> b, float beta, MatrixView<float> c);
void gemm(double alpha, MatrixView<const double> a, MatrixView<const double> b, double beta,
          MatrixView<double> c);

}  // namespace rafter
