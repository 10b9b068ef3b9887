#pragma once

#include "kernels/vectors/simd.hpp"

namespace rafter::kernels {

// With a factor of 0, the values are not read.
template <class T>
void scale_values(T factor, T* values, size_t size) {
  vector_loops<T>().axpby(0, values, factor, values, size, false);
}

}  // namespace rafter::kernels
