#include "rafter/vectors.hpp"

#include <fmt/core.h>

#include "base/units.hpp"
#include "kernels/core/random.hpp"
#include "kernels/peers.hpp"

namespace rafter::bench {
namespace {

template <class T>
void compare_in(void* blas, const char* dot_name, const char* axpy_name, size_t bytes) {
  const auto blas_dot = function_in<T(int, const T*, int, const T*, int)>(blas, dot_name);
  const auto blas_axpy = function_in<void(int, T, const T*, int, T*, int)>(blas, axpy_name);
  const auto size = static_cast<int>(bytes / 2 / sizeof(T));
  const Array<T> x = kernels::random_array<T>(size, 1);
  Array<T> y = kernels::random_array<T>(size, 2);
  const auto measure = [&](const char* kernel, double vectors,
                           const std::vector<std::function<void()>>& jobs) {
    const auto rates = rates_in_turns(jobs, vectors * size * sizeof(T) / giga, 15);
    report(fmt::format("{}, fp{}, {}", kernel, 8 * sizeof(T), format_size(bytes)), "OpenBLAS", "GB/s",
           compare(rates[0], rates[1]), Goal::at_least(0.98));
  };
  measure("dot", 2, {[&] { dot(x, y); }, [&] { blas_dot(size, x.data(), 1, y.data(), 1); }});
  measure("axpy", 3, {[&] { axpy(T{0.5}, x, y); }, [&] { blas_axpy(size, -0.5, x.data(), 1, y.data(), 1); }});
}

}  // namespace

void compare_vectors() {
  void* blas = openblas();
  if (blas == nullptr) return;
  for (const size_t bytes : {size_t{16} << 10, size_t{128} << 10, size_t{4} << 20, size_t{512} << 20}) {
    compare_in<double>(blas, "cblas_ddot", "cblas_daxpy", bytes);
    compare_in<float>(blas, "cblas_sdot", "cblas_saxpy", bytes);
  }
}

}  // namespace rafter::bench
