// The peer that is built with -ffast-math.
#include <cmath>

#include "kernels/peers.hpp"

namespace rafter::bench {
namespace {

[[gnu::always_inline]] inline void pull_on(size_t i, Vectors3d<const float> at, std::span<const float> masses,
                                           Vectors3d<float> out, float softening) {
  const float *x = at.x.data(), *y = at.y.data(), *z = at.z.data(), *mass = masses.data();
  float ax = 0, ay = 0, az = 0;
  for (size_t j = 0; j < masses.size(); ++j) {
    const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
    const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + softening * softening);
    const float strength = mass[j] * inverse * inverse * inverse;
    ax += strength * dx;
    ay += strength * dy;
    az += strength * dz;
  }
  out.x[i] = ax;
  out.y[i] = ay;
  out.z[i] = az;
}

}  // namespace

void gravitate_plainly(Vectors3d<const float> at, std::span<const float> masses, Vectors3d<float> out,
                       float softening) {
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < masses.size(); ++i) pull_on(i, at, masses, out, softening);
}

#if defined(__AVX512F__) && !defined(__clang__)
[[gnu::target("prefer-vector-width=512")]]
#endif
void gravitate_plainly_wide(Vectors3d<const float> at, std::span<const float> masses, Vectors3d<float> out,
                            float softening) {
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < masses.size(); ++i) pull_on(i, at, masses, out, softening);
}

}  // namespace rafter::bench
