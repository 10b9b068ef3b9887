#pragma once

#include "rafter/matrix_view.hpp"

namespace rafter {

// b(j, i) = a(i, j), bit for bit. Throws std::invalid_argument if b has another shape, or overlaps a.
void transpose(MatrixView<const float> a, MatrixView<float> b);
void transpose(MatrixView<const double> a, MatrixView<double> b);

}  // namespace rafter
