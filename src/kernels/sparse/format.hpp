#pragma once

#include <cmath>
#include <string>

#include "kernels/sparse/simd.hpp"
#include "kernels/sparse/windows.hpp"
#include "rafter/sparse.hpp"

namespace rafter::kernels {

// Formats pad with minus zero, and store a matrix's own zeros as plus zero.
template <class T>
inline constexpr T padding = -T{0};

template <class T>
bool is_padding(T value) {
  return value == 0 && std::signbit(value);
}

template <class T>
T unlike_padding(T value) {
  return value == 0 ? 0 : value;
}

struct FormatFacts {
  SpmvFormat kind = SpmvFormat::csr;
  std::string description;
  size_t cols = 0;
  size_t bytes = 0;          // that it holds, all of which a product reads
  size_t stored_values = 0;  // padding included
};

// One way to store a matrix. It only sums rows: `multiply` shares out the work and updates y.
template <class T>
class Format {
 public:
  // How far beyond a window's last row `sum_rows` may write.
  static constexpr size_t spare_sums = 16;

  explicit Format(Windows windows) : windows_(std::move(windows)) {}
  Format(const Format&) = delete;
  Format& operator=(const Format&) = delete;
  virtual ~Format() = default;

  const Windows& windows() const { return windows_; }
  size_t rows() const { return windows_.all_rows(); }
  const FormatFacts& facts() const { return facts_; }

  virtual void sum_rows(const SparseLoops<T>& loops, size_t window, const T* x, T* sums) const = 0;

  // Padding times an infinity or a NaN is NaN. So a format that pads does any window with a NaN among its
  // sums once more, without the padding. That costs finite data one look at each sum.
  virtual bool pads() const { return false; }
  virtual void add_rows_without_padding(size_t /*window*/, const T* /*x*/, T* /*sums*/) const {}

 protected:
  FormatFacts facts_;

 private:
  Windows windows_;
};

// For y. With the matrix passing through the caches too, y stays there only if it takes a small part of them.
template <class T>
bool should_bypass_caches(const Format<T>& a) {
  return Real<T> &&
         is_beyond_caches(std::min(a.facts().bytes, 4 * a.rows() * sizeof(T)), a.windows().threads());
}

// y = alpha A x + beta y. Throws std::invalid_argument as `spmv` does.
template <class T>
void multiply(const Format<T>& a, T alpha, std::span<const T> x, T beta, std::span<T> y);

// y = A x for a square A. Gives x . y.
template <Real T>
double multiply_and_dot(const Format<T>& a, const T* x, T* y);

}  // namespace rafter::kernels
