#pragma once

#include <span>
#include <vector>

#include "rafter/cg.hpp"

namespace rafter::kernels::reference {

template <class T>
void apply_poisson(Poisson2d grid, const T* x, T* y) {
  for (size_t j = 0, at = 0; j < grid.ny; ++j) {
    for (size_t i = 0; i < grid.nx; ++i, ++at) {
      y[at] = 4 * x[at] - (i > 0 ? x[at - 1] : 0) - (i + 1 < grid.nx ? x[at + 1] : 0) -
              (j > 0 ? x[at - grid.nx] : 0) - (j + 1 < grid.ny ? x[at + grid.nx] : 0);
    }
  }
}

// x after that many iterations from zero. `apply(p, v)` sets v = A p. No weights are ones.
template <class T, class Apply>
std::vector<T> cg_iterate(const Apply& apply, std::span<const T> b, size_t iterations,
                          std::span<const T> weights = {}) {
  const size_t size = b.size();
  std::vector<T> x(size), r(b.begin(), b.end()), p(size), v(size);
  const auto z = [&](size_t i) { return weights.empty() ? r[i] : weights[i] * r[i]; };
  double earlier_rz = 1;
  for (size_t iteration = 0; iteration < iterations; ++iteration) {
    double rz = 0, pv = 0;
    for (size_t i = 0; i < size; ++i) rz += double{r[i]} * z(i);
    for (size_t i = 0; i < size; ++i) p[i] = z(i) + static_cast<T>(rz / earlier_rz) * p[i];
    apply(p.data(), v.data());
    for (size_t i = 0; i < size; ++i) pv += double{p[i]} * v[i];
    for (size_t i = 0; i < size; ++i) {
      x[i] += static_cast<T>(rz / pv) * p[i];
      r[i] -= static_cast<T>(rz / pv) * v[i];
    }
    earlier_rz = rz;
  }
  return x;
}

}  // namespace rafter::kernels::reference
