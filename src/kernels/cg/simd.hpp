#pragma once

#include <cstddef>

namespace rafter::kernels {

// A stretch of one row of a grid. The elements before and after it are given apart, as they may be the
// boundary.
template <class T>
struct GridRun {
  const T* above;
  const T* middle;
  const T* below;
  T before;
  T after;
  size_t size;  // at least 1
};

// One thread's loops, for the best instruction set that the processor has.
template <class T>
struct CgLoops {
  // x += step p, then p = r weights + beta p. No weights are ones.
  void (*turn)(T step, T beta, const T* r, const T* weights, T* p, T* x, size_t size);
  // r -= alpha q. Gives r . r.
  double (*descend)(T alpha, const T* q, T* r, size_t size);
  double (*weighted_squares)(const T* r, const T* weights, size_t size);
  double (*squared_differences)(const T* first, const T* second, size_t size);
  // As `descend`, where q is the 5-point Laplacian of the run.
  double (*descend_on_grid)(T alpha, const GridRun<T>& p, T* r);
};

template <class T>
const CgLoops<T>& cg_loops();

}  // namespace rafter::kernels
