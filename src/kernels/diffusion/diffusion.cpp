#include "rafter/diffusion.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "kernels/diffusion/wavefront.hpp"

namespace rafter {
namespace kernels {
namespace {

template <class T>
void diffuse_grid(MatrixView<T> u, const Diffusion& diffusion) {
  require_positive("diffuse: dt", diffusion.dt);
  require_positive("diffuse: diffusivity", diffusion.diffusivity);
  require_positive("diffuse: spacing", diffusion.spacing);
  // The limit itself is allowed, however the caller's floats rounded it.
  if (diffusion.dt > diffusion.longest_stable_dt() * (1 + 1e-6)) {
    throw std::invalid_argument(fmt::format(
        "diffuse: a dt of {} is unstable; take at most spacing^2 / (4 diffusivity) = {}, and more steps",
        diffusion.dt, diffusion.longest_stable_dt()));
  }
  if (!u.empty()) diffuse_by_wavefronts(stored_rows(u), diffusion);
}

}  // namespace
}  // namespace kernels

void diffuse(MatrixView<float> u, const Diffusion& diffusion) { kernels::diffuse_grid(u, diffusion); }
void diffuse(MatrixView<double> u, const Diffusion& diffusion) { kernels::diffuse_grid(u, diffusion); }

}  // namespace rafter
