#include "kernels/nbody/bodies.hpp"

#include <cmath>

namespace rafter::kernels {
namespace {

double power_of_two_below_inverse(double value) {
  return value > 0 ? std::ldexp(0.5, -std::max(std::ilogb(value), -1000)) : 1;
}

}  // namespace

template <class T>
ScaledBodies<T>::ScaledBodies(Vectors3d<const T> positions, std::span<const T> masses, const Gravity& gravity)
    : positions_(axes_of(positions)), masses_(masses) {
  double length = gravity.softening, mass = 0;
  for (size_t body = 0; body < size(); ++body) {
    for (const std::span<const T> axis : positions_)
      length = std::max(length, std::abs(double{axis[body]} - axis[0]));
    mass += masses[body];
  }
  // Between numbers within a factor of two, the difference is exact.
  for (size_t axis = 0; axis < 3; ++axis)
    origin_[axis] = std::abs(positions_[axis][0]) > 2 * length ? positions_[axis][0] : 0;
  per_length_ = power_of_two_below_inverse(length);
  per_mass_ = power_of_two_below_inverse(mass);
  strength_ = gravity.constant * gravity_loops<T>().strength * (per_length_ / per_mass_) * per_length_;
  // The least whose cube's inverse is a float; and for double, the least that is a float itself, as the
  // estimate is.
  constexpr double least = std::is_same_v<T, float> ? 1e-24 : 1e-36;
  softening_squared_ = static_cast<T>(std::max(std::pow(gravity.softening * per_length_, 2), least));
}

template class ScaledBodies<float>;
template class ScaledBodies<double>;

}  // namespace rafter::kernels
