#include "kernels/fft/tables.hpp"

#include <bit>
#include <numbers>

#include "kernels/core/tuning.hpp"

namespace rafter::kernels {
namespace {

// Quarter turns are taken out first, so that they are exact.
std::complex<long double> unit_root(size_t power, size_t order) {
  const size_t quarters = 4 * power / order;
  const long double rest = static_cast<long double>(4 * power % order) / static_cast<long double>(order);
  std::complex<long double> root = std::polar(1.0L, -rest * std::numbers::pi_v<long double> / 2);
  for (size_t quarter = 0; quarter < quarters; ++quarter) root = {root.imag(), -root.real()};
  return root;
}

constexpr double product_flops = 6;

double butterfly_flops(size_t radix) { return radix == 8 ? 60 : radix == 4 ? 16 : 0; }

}  // namespace

UnitRoots::UnitRoots(size_t order) : fine_bits_(std::max(std::countr_zero(order) / 2 - 1, 0)) {
  for (size_t power = 0; power < size_t{1} << fine_bits_; ++power)
    fine_less_one_.emplace_back(unit_root(power, order) - 1.0L);
  for (size_t power = 0; power < order; power += size_t{1} << fine_bits_)
    coarse_.emplace_back(unit_root(power, order));
}

template <class T>
ColumnPasses<T>::ColumnPasses(size_t points) : length(points) {
  const int bits = std::countr_zero(length);
  first_radix = bits % 3 == 1 || bits == 2 ? 4 : 8;
  last_radix = bits <= 3 ? 1 : bits % 3 == 0 ? 8 : 4;
  for (size_t span = length, radix = first_radix; span > last_radix; span /= std::exchange(radix, 8)) {
    for (size_t butterfly = 0; butterfly < span / radix; ++butterfly) {
      for (size_t output = 1; output < radix; ++output)
        roots.emplace_back(unit_root(butterfly * output, span));
    }
  }
}

template <class T>
double ColumnPasses<T>::flops() const {
  double flops = butterfly_flops(last_radix) / static_cast<double>(last_radix);
  for (size_t span = length, radix = first_radix; span > last_radix; span /= std::exchange(radix, 8))
    flops += (butterfly_flops(radix) + product_flops * static_cast<double>(radix - 1)) /
             static_cast<double>(radix);
  return flops;
}

template <class T>
FftTables<T>::FftTables(size_t size, size_t widest_lanes)
    : rows(size_t{1} << std::countr_zero(size) / 2),
      cols(size / rows),
      lanes(rows >= widest_lanes ? widest_lanes : 4),
      first(rows),
      second(cols),
      roots(size),
      has_all_turns(2 * size * sizeof(T) <= fft_table_bytes) {
  const size_t tabled_cols = has_all_turns ? cols : lanes;
  turns = Array<T>(2 * rows * tabled_cols);
  for (size_t col = 0; col < tabled_cols; ++col) {
    for (size_t row = 0; row < rows; ++row) {
      T* place = &turns[2 * lanes * (col / lanes * rows + row) + col % lanes];
      const std::complex<T> root(roots(row * col));
      place[0] = root.real();
      place[lanes] = root.imag();
    }
  }
}

template <class T>
double FftTables<T>::flops() const {
  constexpr double scaling_flops = 3;
  return static_cast<double>(rows * cols) *
         (first.flops() + (has_all_turns ? 1 : 2) * product_flops + second.flops() + scaling_flops);
}

template struct ColumnPasses<float>;
template struct ColumnPasses<double>;
template struct FftTables<float>;
template struct FftTables<double>;

}  // namespace rafter::kernels
