#pragma once

#include <concepts>
#include <cstddef>
#include <span>

namespace rafter {

// One vector for each body, as three arrays. `T` is const for an input.
template <class T>
struct Vectors3d {
  std::span<T> x;
  std::span<T> y;
  std::span<T> z;

  operator Vectors3d<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {x, y, z};
  }
};

// A body of mass m at a distance d pulls with `constant` m d / (|d|^2 + softening^2)^(3/2).
struct Gravity {
  double constant = 1;
  double softening = 0;
  // 0 sums over all pairs. Above 0 and up to 1, a Barnes-Hut tree takes a cell for one body where its size is
  // under this share of its distance.
  double opening_angle = 0;
};

// Each throws std::invalid_argument if the sizes differ, if a result overlaps another argument, or for a
// position or velocity that is not finite or a mass that is negative; and std::bad_alloc if a copy of the
// bodies does not fit in memory.

// Bodies at the same place do not pull each other.
void gravitate(Vectors3d<const float> positions, std::span<const float> masses,
               Vectors3d<float> accelerations, const Gravity& gravity = {});
void gravitate(Vectors3d<const double> positions, std::span<const double> masses,
               Vectors3d<double> accelerations, const Gravity& gravity = {});

// By the leapfrog scheme. Positions and velocities are of the same moment, before and after.
void advance_bodies(Vectors3d<float> positions, Vectors3d<float> velocities, std::span<const float> masses,
                    double dt, size_t steps, const Gravity& gravity = {});
void advance_bodies(Vectors3d<double> positions, Vectors3d<double> velocities, std::span<const double> masses,
                    double dt, size_t steps, const Gravity& gravity = {});

// Kinetic and potential, in double and over all pairs, whatever the opening angle.
double total_energy(Vectors3d<const float> positions, Vectors3d<const float> velocities,
                    std::span<const float> masses, const Gravity& gravity = {});
double total_energy(Vectors3d<const double> positions, Vectors3d<const double> velocities,
                    std::span<const double> masses, const Gravity& gravity = {});

}  // namespace rafter
