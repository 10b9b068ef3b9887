#include "rafter/dense.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/units.hpp"
#include "kernels/core/random.hpp"
#include "kernels/peers.hpp"
#include "support/blas.hpp"

namespace rafter::bench {
namespace {

using kernels::random_array;

template <class T>
void compare_product(const std::string& name, size_t order, std::span<T> result, double flops, double goal,
                     const std::function<void()>& ours, const std::function<void()>& theirs) {
  ours();
  const Array<T> own_result{std::span<const T>(result)};
  theirs();
  require_agreement("OpenBLAS",
                    verify(own_result, result,
                           {.absolute = static_cast<double>(order) * std::numeric_limits<T>::epsilon()}));
  compare_with_best(fmt::format("{}, fp{}, n = {}", name, 8 * sizeof(T), order), ours,
                    {{openblas_name(), theirs}}, flops / giga, "GFLOP/s", Goal::at_least(goal));
}

template <class T>
void compare_gemm_in(size_t order, double goal) {
  const support::Blas<T> blas(openblas());
  const Array<T> a_values = random_array<T>(order * order, 1), b_values = random_array<T>(order * order, 2);
  Array<T> c_values(order * order);
  const MatrixView a(a_values, order, order), b(b_values, order, order);
  const MatrixView c(c_values, order, order);
  compare_product<T>(
      "gemm", order, c_values, 2 * std::pow(order, 3), goal, [&] { gemm(1, a, b, 0, c); },
      [&] { blas.gemm(1, a, b, 0, c); });
}

template <class T>
void compare_gemv_in() {
  constexpr size_t order = 8192;
  const support::Blas<T> blas(openblas());
  const Array<T> values = random_array<T>(order * order, 1), x = random_array<T>(order, 2);
  Array<T> y(order);
  for (const MatrixLayout layout : {MatrixLayout::row_major, MatrixLayout::column_major}) {
    const MatrixView a(values, order, order, layout);
    compare_product<T>(
        a.is_row_major() ? "gemv by rows" : "gemv by columns", order, y, 2 * order * order, 0.98,
        [&] { gemv(1, a, x, 0, y); }, [&] { blas.gemv(1, a, x, 0, y); });
  }
}

}  // namespace

void compare_gemm() {
  if (openblas() == nullptr) return;
  compare_gemm_in<double>(2048, 1.05);
  compare_gemm_in<double>(200, 0.95);
  compare_gemm_in<double>(1001, 0.95);
  compare_gemm_in<float>(2048, 0.98);
}

void compare_gemv() {
  if (openblas() == nullptr) return;
  compare_gemv_in<double>();
  compare_gemv_in<float>();
}

}  // namespace rafter::bench
