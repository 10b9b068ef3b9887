#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "rafter/scalars.hpp"

namespace rafter {

// Points along each axis of a periodic box. Point (x, y, z) is number x + nx (y + ny z).
struct Box3d {
  size_t nx = 0;
  size_t ny = 0;
  size_t nz = 0;

  size_t size() const { return nx * ny * nz; }
};

// All is in lattice units: the spacing and the step are 1, and the speed of sound is the root of 1/3.
struct MhdFluid {
  double viscosity = 0;  // kinematic
  double resistivity = 0;
};

// Keep the velocity and the field well below the speed of sound.
template <Real T>
struct MhdPoint {
  T density = 1;
  std::array<T, 3> velocity{};
  std::array<T, 3> magnetic{};  // scaled so that the Alfven speed is this over the root of the density
};

// Magnetohydrodynamics by the lattice-Boltzmann method, with 27 distributions for the momentum and 15 vectors
// for the magnetic field.
template <Real T>
class MhdLattice {
 public:
  // At rest, with density 1. Throws std::invalid_argument unless the fluid's figures are positive, and
  // std::bad_alloc, before it allocates, if the lattice does not fit in memory.
  MhdLattice(Box3d box, MhdFluid fluid);
  MhdLattice(MhdLattice&&) noexcept;
  MhdLattice& operator=(MhdLattice&&) noexcept;
  ~MhdLattice();

  Box3d box() const;

  // Puts each point in equilibrium with these values. Throws std::invalid_argument, and changes nothing,
  // unless there is one for each point, finite and with a positive density.
  void set(std::span<const MhdPoint<T>> points);
  void get(std::span<MhdPoint<T>> points) const;

  void advance(size_t steps = 1);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rafter
