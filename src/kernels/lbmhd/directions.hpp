// The velocities D3Q27 and D3Q15. A point has 72 components: the 27, then three for each of the 15.
#pragma once

#include <array>
#include <cstddef>

namespace rafter::kernels::mhd {

using Direction = std::array<int, 3>;

inline constexpr size_t fluid_count = 27, field_count = 15, component_count = fluid_count + 3 * field_count;

constexpr int moving_axes(const Direction& c) { return c[0] * c[0] + c[1] * c[1] + c[2] * c[2]; }

// In both lists, opposite directions lie equally far from the two ends, and rest is in the middle.
inline constexpr auto fluid_directions = [] {
  std::array<Direction, fluid_count> directions{};
  for (int i = 0; Direction & c : directions) c = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1}, ++i;
  return directions;
}();

// Rest, faces and corners.
inline constexpr auto field_directions = [] {
  std::array<Direction, field_count> directions{};
  for (size_t count = 0; const Direction& c : fluid_directions) {
    if (moving_axes(c) != 2) directions[count++] = c;
  }
  return directions;
}();

// By the number of axes along which a direction moves.
inline constexpr std::array fluid_weights{8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216};
inline constexpr std::array field_weights{2.0 / 9, 1.0 / 9, 0.0, 1.0 / 72};

constexpr size_t field_component(size_t direction, size_t axis) { return fluid_count + 3 * direction + axis; }

// Components that move alike in y and z form a group. The opposite group has the same members along x.
inline constexpr size_t group_count = 9;

struct Component {
  Direction direction;
  size_t group;
  size_t member;
};

inline constexpr auto components = [] {
  std::array<Component, component_count> all{};
  std::array<size_t, group_count> members{};
  for (size_t q = 0; q < component_count; ++q) {
    const Direction c = q < fluid_count ? fluid_directions[q] : field_directions[(q - fluid_count) / 3];
    const size_t group = c[1] + 1 + 3 * (c[2] + 1);
    all[q] = {c, group, members[group]++};
  }
  return all;
}();

inline constexpr auto group_sizes = [] {
  std::array<size_t, group_count> sizes{};
  for (const Component& component : components) ++sizes[component.group];
  return sizes;
}();

// The share of its distance from equilibrium that a distribution loses in a step.
struct Relaxation {
  double fluid;
  double field;

  static constexpr double rate_for(double diffusivity) { return 1 / (3 * diffusivity + 0.5); }
};

// The neighbour at a distance of -1, 0 or 1.
constexpr size_t moved(size_t index, int by, size_t extent) {
  return by < 0 ? (index == 0 ? extent : index) - 1 : by > 0 && ++index == extent ? 0 : index;
}

}  // namespace rafter::kernels::mhd
