#pragma once

#include "kernels/core/matrices.hpp"

namespace rafter::kernels {

// One thread's loops, for the best instruction set that the processor has.
template <class T>
struct TransposeLoops {
  void (*through_caches)(Rows<const T> from, Rows<T> to);
  void (*around_caches)(Rows<const T> from, Rows<T> to);
};

template <class T>
const TransposeLoops<T>& transpose_loops();

}  // namespace rafter::kernels
