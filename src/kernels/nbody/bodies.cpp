#include "kernels/nbody/bodies.hpp"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

namespace rafter::kernels {
namespace {

double power_of_two_below_inverse(double value) {
  return value > 0 ? std::ldexp(0.5, -std::max(std::ilogb(value), -1000)) : 1;
}

}  // namespace

template <class T>
ScaledBodies<T>::ScaledBodies(Vectors3d<const T> positions, std::span<const T> masses, const Gravity& gravity)
    : positions_(axes_of(positions)), masses_(masses) {
  double length = gravity.softening, heaviest = 0;
  for (size_t body = 0; body < size(); ++body) {
    for (const std::span<const T> axis : positions_) {
      if (!std::isfinite(axis[body]))
        throw std::invalid_argument(fmt::format("gravitate: positions[{}] is not finite", body));
      length = std::max(length, std::abs(double{axis[body]} - axis[0]));
    }
    if (!(masses[body] >= 0) || std::isinf(masses[body]))
      throw std::invalid_argument(fmt::format(
          "gravitate: masses[{}] is {}, and must be finite and not negative", body, masses[body]));
    heaviest = std::max<double>(heaviest, masses[body]);
  }
  per_length_ = power_of_two_below_inverse(length);
  per_mass_ = power_of_two_below_inverse(heaviest);
  strength_ = gravity.constant * gravity_loops<T>().strength * (per_length_ / per_mass_) * per_length_;
  // The least whose cube's inverse is a float; and for double, the least that is a float itself, as the
  // estimate is.
  constexpr double least = std::is_same_v<T, float> ? 1e-24 : 1e-36;
  softening_squared_ = static_cast<T>(std::max(std::pow(gravity.softening * per_length_, 2), least));
}

template class ScaledBodies<float>;
template class ScaledBodies<double>;

}  // namespace rafter::kernels
