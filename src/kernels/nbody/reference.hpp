#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "kernels/core/random.hpp"
#include "rafter/nbody.hpp"

namespace rafter::kernels {

namespace reference {

inline constexpr double pull_flops = 18;

// Of one body, in the type `Sum`.
template <class Sum, class T>
std::array<Sum, 3> acceleration_of(size_t body, Vectors3d<const T> at, std::span<const T> masses,
                                   const Gravity& gravity) {
  const auto softening_squared = static_cast<Sum>(gravity.softening * gravity.softening);
  std::array<Sum, 3> sum{};
  for (size_t other = 0; other < masses.size(); ++other) {
    const Sum dx = Sum{at.x[other]} - at.x[body], dy = Sum{at.y[other]} - at.y[body],
              dz = Sum{at.z[other]} - at.z[body];
    const Sum distance_squared = dx * dx + dy * dy + dz * dz + softening_squared;
    if (distance_squared == 0) continue;
    const Sum strength = masses[other] / (distance_squared * std::sqrt(distance_squared));
    sum = {sum[0] + strength * dx, sum[1] + strength * dy, sum[2] + strength * dz};
  }
  for (Sum& component : sum) component *= static_cast<Sum>(gravity.constant);
  return sum;
}

}  // namespace reference

template <class T>
struct VectorArrays {
  explicit VectorArrays(size_t size) : x(size), y(size), z(size) {}
  Vectors3d<T> spans() { return {x, y, z}; }
  Vectors3d<const T> spans() const { return {x, y, z}; }

  Array<T> x, y, z;
};

// A star cluster with Plummer's density, radius 1 and a mass of about 1.
template <class T>
struct Cluster {
  explicit Cluster(size_t size) : positions(size), masses(size) {
    for (size_t i = 0; i < size; ++i) {
      const double radius = 1 / std::sqrt(std::pow(0.001 + 0.99 * random_share(1, i), -2.0 / 3) - 1);
      const double height = random_value<double>(2, i), angle = 2 * std::numbers::pi * random_share(3, i);
      const double around = radius * std::sqrt(1 - height * height);
      positions.x[i] = static_cast<T>(around * std::cos(angle));
      positions.y[i] = static_cast<T>(around * std::sin(angle));
      positions.z[i] = static_cast<T>(radius * height);
      masses[i] = static_cast<T>((0.5 + random_share(4, i)) / static_cast<double>(size));
    }
  }

  VectorArrays<T> positions;
  Array<T> masses;
};

// Relative errors against the reference in long double, for some bodies spread over the first `count`.
template <class T>
std::vector<double> force_errors(const Cluster<T>& cluster, Vectors3d<const T> actual, const Gravity& gravity,
                                 size_t count, size_t samples) {
  std::vector<double> errors(std::min(samples, count));
  for (size_t sample = 0; sample < errors.size(); ++sample) {
    const size_t body = sample * count / errors.size();
    const auto [x, y, z] =
        reference::acceleration_of<long double, T>(body, cluster.positions.spans(), cluster.masses, gravity);
    const long double error = std::hypot(actual.x[body] - x, actual.y[body] - y, actual.z[body] - z);
    errors[sample] = error == 0 ? 0 : static_cast<double>(error / std::hypot(x, y, z));
  }
  return errors;
}

inline double root_mean_square(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return std::sqrt(sum / static_cast<double>(values.size()));
}

}  // namespace rafter::kernels
