#pragma once

#include <algorithm>

#include "kernels/core/matrices.hpp"

namespace rafter::kernels {

// The neighbours of a row or column. At an edge, it is its own.
inline size_t clamped_before(size_t index) { return std::max<size_t>(index, 1) - 1; }
inline size_t clamped_after(size_t index, size_t extent) { return std::min(index + 1, extent - 1); }

template <class T>
inline constexpr T ninth = T{1} / 9;

// `lines` are the row above, the row itself and the row below.
template <class T>
[[gnu::always_inline]] inline T average_at(const T* const* lines, size_t col, size_t width) {
  const size_t left = clamped_before(col), right = clamped_after(col, width);
  const auto across = [&](const T* line) { return line[left] + line[col] + line[right]; };
  return (across(lines[0]) + across(lines[1]) + across(lines[2])) * ninth<T>;
}

namespace reference {

template <class T>
void average_3x3(Rows<const T> in, Rows<T> out) {
  for (size_t row = 0; row < in.count; ++row) {
    const T* const lines[]{in[clamped_before(row)], in[row], in[clamped_after(row, in.count)]};
    for (size_t col = 0; col < in.width; ++col) out[row][col] = average_at(lines, col, in.width);
  }
}

}  // namespace reference
}  // namespace rafter::kernels
