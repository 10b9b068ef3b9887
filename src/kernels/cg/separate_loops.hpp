// CG as it is taught: one OpenMP loop for each line of the algorithm.
#pragma once

#include <array>
#include <functional>

#include "base/timing.hpp"
#include "rafter/cg.hpp"

namespace rafter::kernels {

// v = A p. Gives p . v if that is asked for.
template <bool WithDot, class T>
double apply_stencil(Poisson2d grid, const T* zeros, const T* p, T* v) {
  const size_t nx = grid.nx, ny = grid.ny;
  double sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
  for (size_t j = 0; j < ny; ++j) {
    const T *row = p + j * nx, *above = j > 0 ? row - nx : zeros, *below = j + 1 < ny ? row + nx : zeros;
    T* result = v + j * nx;
    T row_sum = 0;
#pragma omp simd reduction(+ : row_sum)
    for (size_t i = 1; i < nx - 1; ++i) {
      result[i] = 4 * row[i] - row[i - 1] - row[i + 1] - above[i] - below[i];
      if constexpr (WithDot) row_sum += row[i] * result[i];
    }
    for (size_t i = 0; i < nx; i += std::max<size_t>(nx - 1, 1)) {
      result[i] = 4 * row[i] - (i > 0 ? row[i - 1] : 0) - (i + 1 < nx ? row[i + 1] : 0) - above[i] - below[i];
      if constexpr (WithDot) row_sum += row[i] * result[i];
    }
    sum += row_sum;
  }
  return sum;
}

template <class T>
class SeparateLoops {
 public:
  // The operator, p . v, x, r, r . z and p, as in `model::separate_cg_passes`.
  using Seconds = std::array<double, 6>;

  // `apply(p, v)` sets v = A p. No weights are ones.
  SeparateLoops(size_t size, std::function<void(const T*, T*)> apply, std::span<const T> weights = {})
      : apply_(std::move(apply)), weights_(weights), r_(size), p_(size), v_(size), z_(weights.size()) {}

  // From x = 0.
  void start(std::span<const T> b, std::span<T> x) {
    x_ = x.data();
    std::ranges::fill(x, T{0});
    std::ranges::copy(b, r_.begin());
    rz_ = precondition();
    std::copy_n(z(), r_.size(), p_.begin());
  }

  Seconds iterate() {
    Seconds seconds{};
    Stopwatch stopwatch;
    const auto lap = [&](size_t loop) { seconds[loop] = std::exchange(stopwatch, {}).seconds(); };
    apply_(p_.data(), v_.data());
    lap(0);
    const auto alpha = static_cast<T>(rz_ / dot(p_.data(), v_.data()));
    lap(1);
    axpby(alpha, p_.data(), 1, x_);
    lap(2);
    axpby(-alpha, v_.data(), 1, r_.data());
    lap(3);
    const double earlier_rz = std::exchange(rz_, precondition());
    lap(4);
    axpby(1, z(), static_cast<T>(rz_ / earlier_rz), p_.data());
    lap(5);
    return seconds;
  }

 private:
  const T* z() const { return weights_.empty() ? r_.data() : z_.data(); }

  // Gives r . z.
  double precondition() {
    if (!weights_.empty()) {
#pragma omp parallel for simd schedule(static)
      for (size_t i = 0; i < z_.size(); ++i) z_[i] = weights_[i] * r_[i];
    }
    return dot(r_.data(), z());
  }

  double dot(const T* x, const T* y) const {
    const size_t size = r_.size();
    double sum = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
    for (size_t i = 0; i < size; ++i) sum += double{x[i]} * y[i];
    return sum;
  }

  void axpby(T a, const T* x, T b, T* y) const {
    const size_t size = r_.size();
#pragma omp parallel for simd schedule(static)
    for (size_t i = 0; i < size; ++i) y[i] = a * x[i] + b * y[i];
  }

  std::function<void(const T*, T*)> apply_;
  std::span<const T> weights_;
  Array<T> r_;
  Array<T> p_;
  Array<T> v_;
  Array<T> z_;
  T* x_ = nullptr;
  double rz_ = 0;
};

}  // namespace rafter::kernels
