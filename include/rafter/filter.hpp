#pragma once

#include "rafter/matrix_view.hpp"

namespace rafter {

// Each pixel of `out` is the mean of the 3 x 3 around it in `in`. Beyond an edge, the nearest pixel counts
// again. Throws std::invalid_argument if the shapes or layouts differ, or if the two overlap.
void average_3x3(MatrixView<const float> in, MatrixView<float> out);
void average_3x3(MatrixView<const double> in, MatrixView<double> out);

}  // namespace rafter
