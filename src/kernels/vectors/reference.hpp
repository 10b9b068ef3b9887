#pragma once

#include <cmath>
#include <span>

namespace rafter::kernels::reference {

template <class T>
void axpby(T a, std::span<const T> x, T b, std::span<T> y) {
  for (size_t i = 0; i < y.size(); ++i)
    y[i] = static_cast<T>((a == 0 ? 0 : double{a} * x[i]) + (b == 0 ? 0 : double{b} * y[i]));
}

template <class T>
double dot(std::span<const T> x, std::span<const T> y) {
  long double sum = 0;
  for (size_t i = 0; i < x.size(); ++i) sum += double{x[i]} * y[i];
  return static_cast<double>(sum);
}

}  // namespace rafter::kernels::reference
