#pragma once

#include <bit>
#include <span>

#include "kernels/fft/tables.hpp"

namespace rafter::kernels::reference {

// Radix 2, in place, after a bit reversal. `roots[j]` is the root of unity to the power j, up to half the
// size.
template <class T>
void fft(std::span<std::complex<T>> values, const std::complex<T>* roots) {
  const size_t size = values.size();
  for (size_t i = 0, reversed = 0; i < size; ++i) {
    if (i < reversed) std::swap(values[i], values[reversed]);
    size_t bit = size / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
  for (size_t half = 1; half < size; half *= 2) {
    const size_t step = size / 2 / half;
    for (size_t start = 0; start < size; start += 2 * half) {
      for (size_t i = 0; i < half; ++i) {
        const std::complex<T> even = values[start + i],
                              odd = product(values[start + half + i], roots[i * step]);
        values[start + i] = even + odd;
        values[start + half + i] = even - odd;
      }
    }
  }
}

}  // namespace rafter::kernels::reference
