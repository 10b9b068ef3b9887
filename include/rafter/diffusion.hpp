#pragma once

#include "rafter/matrix_view.hpp"

namespace rafter {

enum class DiffusionScheme {
  two_stage,  // u* = u + (dt/2) L u, then u' = u + dt L u*; second order in time
  euler,      // u' = u + dt L u; first order
};

enum class GridEdges {
  fixed,     // the outermost rows and columns keep their values
  periodic,  // the first row follows the last, and likewise the columns
};

// du/dt = L u, where L is the diffusivity times the 5-point Laplacian.
struct Diffusion {
  double dt = 0;
  size_t steps = 1;
  double diffusivity = 1;
  double spacing = 1;  // between grid points
  DiffusionScheme scheme = DiffusionScheme::two_stage;
  GridEdges edges = GridEdges::fixed;

  // The same for both schemes.
  double longest_stable_dt() const { return spacing * spacing / (4 * diffusivity); }
};

// Advances u in place. Many steps in one call are several times faster than as many calls.
// Throws std::invalid_argument for a dt that is unstable, and for parameters that are not positive and
// finite.
void diffuse(MatrixView<float> u, const Diffusion& diffusion);
void diffuse(MatrixView<double> u, const Diffusion& diffusion);

}  // namespace rafter
