#include "rafter/vectors.hpp"

#include <hwy/cache_control.h>

#include "kernels/core/tuning.hpp"
#include "kernels/vectors/simd.hpp"
#include "rafter/detail/checks.hpp"
#include "rafter/detail/threads.hpp"

namespace rafter {
namespace kernels {
namespace {

template <class T>
void update_vector(T a, std::span<const T> x, T b, std::span<T> y) {
  require_size("axpy: y", y.size(), x.size(), "x");
  require_apart_or_same("axpy: x and y", x, y);
  const VectorLoops<T>& loops = vector_loops<T>();
  const size_t threads = threads_for(2 * y.size_bytes());
  const bool bypass_caches = b == 0 && x.data() != y.data() && is_beyond_caches(y.size_bytes(), threads);
  if (threads == 1 && !bypass_caches) return loops.axpby(a, x.data(), b, y.data(), y.size(), false);
  on_threads(threads, [&](Part part) {
    const Range range = part.of(y.size());
    loops.axpby(a, x.data() + range.first, b, y.data() + range.first, range.size(), bypass_caches);
    if (bypass_caches) hwy::FlushStream();
  });
}

template <class T>
T multiply_vectors(std::span<const T> x, std::span<const T> y) {
  require_size("dot: y", y.size(), x.size(), "x");
  const auto dot = vector_loops<T>().dot;
  const size_t threads = threads_for(2 * x.size_bytes());
  if (threads == 1) return static_cast<T>(dot(x.data(), y.data(), x.size()));
  // By value: each reference would cost another thread one more miss before it could begin.
  return static_cast<T>(sum_on_threads(threads, [=](Part part) {
    const Range range = part.of(x.size());
    return dot(x.data() + range.first, y.data() + range.first, range.size());
  }));
}

}  // namespace
}  // namespace kernels

void axpy(float a, std::span<const float> x, std::span<float> y) { kernels::update_vector(a, x, 1.0F, y); }
void axpy(double a, std::span<const double> x, std::span<double> y) { kernels::update_vector(a, x, 1.0, y); }

void axpby(float a, std::span<const float> x, float b, std::span<float> y) {
  kernels::update_vector(a, x, b, y);
}
void axpby(double a, std::span<const double> x, double b, std::span<double> y) {
  kernels::update_vector(a, x, b, y);
}

float dot(std::span<const float> x, std::span<const float> y) { return kernels::multiply_vectors(x, y); }
double dot(std::span<const double> x, std::span<const double> y) { return kernels::multiply_vectors(x, y); }

}  // namespace rafter
