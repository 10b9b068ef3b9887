// A transform of rows x cols points is done in two steps. The first transforms each column, turns each result
// by a root of unity, and transposes. The second transforms each column of that. A vector holds neighbouring
// columns, so no butterfly crosses lanes, and a block of columns stays in cache for all of its passes.
#pragma once

#include <complex>
#include <vector>

#include "rafter/array.hpp"

namespace rafter::kernels {

// Without the recovery of infinities that std::complex pays for.
template <class T>
std::complex<T> product(std::complex<T> a, std::complex<T> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

// exp(-2 pi i power / order), as the product of two entries from tables of about the order's root.
class UnitRoots {
 public:
  explicit UnitRoots(size_t order);

  std::complex<double> operator()(size_t power) const {
    const std::complex<double> coarse = coarse_[power >> fine_bits_];
    return coarse + product(coarse, fine_less_one_[power & (fine_less_one_.size() - 1)]);
  }

  template <class T>
  Array<std::complex<T>> first(size_t count) const {
    auto roots = Array<std::complex<T>>::unplaced(count);
    for (size_t power = 0; power < count; ++power) roots[power] = std::complex<T>((*this)(power));
    return roots;
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_less_one_;  // small, so that the product adds hardly any rounding
};

// The passes over a column: a first, any number of radix 8, and a last, which needs no roots.
template <class T>
struct ColumnPasses {
  explicit ColumnPasses(size_t points);
  double flops() const;  // for each point

  size_t length;
  size_t first_radix;
  size_t last_radix;
  std::vector<std::complex<T>> roots;  // pass by pass: for each butterfly, those of all outputs but the first
};

template <class T>
struct FftTables {
  // Below it, the reference is used.
  static constexpr size_t least_size = 16;

  FftTables(size_t size, size_t widest_lanes);
  double flops() const;

  size_t rows;
  size_t cols;
  size_t lanes;
  ColumnPasses<T> first;   // of `rows` points
  ColumnPasses<T> second;  // of `cols`
  UnitRoots roots;
  // For each block of columns and each row: a vector of real parts, and one of imaginary parts. A large
  // transform has the first block's only, and finds the others' from them.
  Array<T> turns;
  bool has_all_turns;
};

}  // namespace rafter::kernels
