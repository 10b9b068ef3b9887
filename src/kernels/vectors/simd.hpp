#pragma once

#include <cstddef>

namespace rafter::kernels {

// One thread's loops, for the best instruction set that the processor has.
template <class T>
struct VectorLoops {
  // An operand whose factor is 0 is not read. Where that is y, its stores may bypass the caches, and the
  // thread must then call hwy::FlushStream before others read y.
  void (*axpby)(T a, const T* x, T b, T* y, size_t size, bool bypass_caches);
  double (*dot)(const T* x, const T* y, size_t size);
};

template <class T>
const VectorLoops<T>& vector_loops();

}  // namespace rafter::kernels
