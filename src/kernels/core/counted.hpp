#pragma once

#include <cstddef>

namespace rafter::kernels {

// Stands in for a number, so that running a formula counts its FLOPs.
struct Counted {
  constexpr Counted() = default;
  explicit constexpr Counted(double /*value*/) {}

  template <class Formula>
  static double flops_of(const Formula& formula) {
    operations = 0;
    formula();
    return static_cast<double>(operations);
  }

  friend Counted operator+(Counted, Counted) { return count(); }
  friend Counted operator-(Counted, Counted) { return count(); }
  friend Counted operator*(Counted, Counted) { return count(); }
  friend Counted operator/(Counted, Counted) { return count(); }

 private:
  static Counted count() {
    ++operations;
    return {};
  }

  static inline thread_local size_t operations = 0;
};

}  // namespace rafter::kernels
