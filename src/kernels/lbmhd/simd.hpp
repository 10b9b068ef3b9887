#pragma once

#include "kernels/lbmhd/directions.hpp"

namespace rafter::kernels {

// One row of points. For each group it has the rows of its members, one after the other.
template <class T>
struct MhdRow {
  std::array<const T*, mhd::group_count> in;
  // An `out` may be the `in` of any group that has the same members.
  std::array<T*, mhd::group_count> out;
  std::array<const T*, mhd::group_count> coming_in;   // fetched meanwhile
  std::array<const T*, mhd::group_count> coming_out;  // likewise, unless null
  size_t size;
  size_t pitch;  // whole lines
  mhd::Relaxation rates;
};

// For the best instruction set that the processor has.
template <class T>
struct MhdLoops {
  // Streams along x, and collides. Reads up to a line before and after each group.
  void (*update_row)(const MhdRow<T>& row);
  double (*count_flops)();  // for each point
};

template <class T>
const MhdLoops<T>& mhd_loops();

}  // namespace rafter::kernels
