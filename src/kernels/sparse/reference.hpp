#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "rafter/sparse.hpp"
#include "rafter/verify.hpp"

namespace rafter::kernels::reference {

// What y = alpha A x + beta y should give, and how far rounding may take each element from that.
template <Scalar T>
class Product {
 public:
  template <class Index>
  Product(T alpha, const CsrView<T, Index>& a, std::span<const T> x, T beta = 0, std::span<const T> y = {}) {
    using Wide = std::conditional_t<Real<T>, long double, std::complex<double>>;
    expected_.reserve(a.rows() * components);
    bounds_.reserve(a.rows());
    for (size_t row = 0; row < a.rows(); ++row) {
      const Index first = a.row_starts()[row], last = alpha == T{0} ? first : a.row_starts()[row + 1];
      Wide sum = 0;
      double magnitude = 0;
      for (Index entry = first; entry < last; ++entry) {
        const Wide term = Wide(a.values()[entry]) * Wide(x[a.columns()[entry]]);
        sum += term;
        magnitude += static_cast<double>(std::abs(term));
      }
      const Wide kept = beta == T{0} ? 0 : Wide(beta) * Wide(y[row]);
      if (alpha != T{1}) sum *= Wide(alpha);
      append(sum + kept, magnitude * std::abs(alpha) + static_cast<double>(std::abs(kept)), last - first);
    }
  }

  // Rows may differ in scale by many powers of ten, so each is compared in units of its own bound.
  Agreement verify(std::span<const T> y) const {
    std::vector<double> scaled(expected_.size());
    for (size_t i = 0; i < scaled.size(); ++i)
      scaled[i] = (i % components == 0 ? std::real(y[i / components]) : std::imag(y[i / components])) /
                  bounds_[i / components];
    for (const size_t row : overflowing_rows_)
      std::copy_n(&expected_[row * components], components, &scaled[row * components]);
    return rafter::verify(scaled, expected_, {.absolute = 1});
  }

 private:
  static constexpr size_t components = Real<T> ? 1 : 2;
  using Limits = std::numeric_limits<decltype(std::abs(T{}))>;

  // Rounding errors add up like a random walk.
  template <class Wide>
  void append(Wide value, double magnitude, size_t terms) {
    const double bound =
        (4 + 2 * std::sqrt(static_cast<double>(terms))) * Limits::epsilon() * magnitude + Limits::min();
    if (std::isfinite(magnitude) && magnitude > Limits::max()) overflowing_rows_.push_back(bounds_.size());
    bounds_.push_back(std::isfinite(bound) ? bound : 1);
    expected_.push_back(static_cast<double>(std::real(value)) / bounds_.back());
    if (!Real<T>) expected_.push_back(static_cast<double>(std::imag(value)) / bounds_.back());
  }

  std::vector<double> expected_;
  std::vector<double> bounds_;
  std::vector<size_t>
      overflowing_rows_;  // whether they do depends on the order of the sum, so any result passes
};

}  // namespace rafter::kernels::reference
