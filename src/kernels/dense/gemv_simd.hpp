#pragma once

#include "kernels/core/matrices.hpp"

namespace rafter::kernels {

// One thread's loops, for the best instruction set that the processor has. Each adds alpha times its
// product to y.
template <class T>
struct GemvLoops {
  void (*dot_rows)(T alpha, Rows<const T> a, const T* x, T* y);  // a x
  void (*add_rows)(T alpha, Rows<const T> a, const T* x, T* y);  // a's transpose times x
  // For gemm's ladder: c += a b, one row of b at a time.
  void (*add_product_by_rows)(Rows<const T> a, Rows<const T> b, Rows<T> c);
};

template <class T>
const GemvLoops<T>& gemv_loops();

}  // namespace rafter::kernels
