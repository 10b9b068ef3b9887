#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>

#include "rafter/array.hpp"
#include "rafter/scalars.hpp"

namespace rafter {

template <class T>
concept SparseIndex = std::same_as<T, int32_t> || std::same_as<T, int64_t>;

template <Scalar T, SparseIndex Index>
class CsrMatrix;

// A matrix in compressed sparse rows, counted from 0, in arrays that the caller keeps alive. A row's columns
// may be unsorted, and repeated ones add up. The values may change later; the indices may not.
template <Scalar T, SparseIndex Index = int32_t>
class CsrView {
 public:
  // Reads every index. Throws std::invalid_argument, naming the first that is wrong.
  CsrView(size_t rows, size_t cols, std::span<const Index> row_starts, std::span<const Index> columns,
          std::span<const T> values);
  // It would outlive the arrays.
  CsrView(const CsrMatrix<T, Index>&&) = delete;
  CsrView& operator=(const CsrMatrix<T, Index>&&) = delete;

  size_t rows() const { return row_starts_.size() - 1; }
  size_t cols() const { return cols_; }
  size_t nnz() const { return values_.size(); }
  std::span<const Index> row_starts() const { return row_starts_; }
  std::span<const Index> columns() const { return columns_; }
  std::span<const T> values() const { return values_; }
  size_t bytes() const { return row_starts_.size_bytes() + columns_.size_bytes() + values_.size_bytes(); }

 private:
  size_t cols_;
  std::span<const Index> row_starts_;
  std::span<const Index> columns_;
  std::span<const T> values_;
};

template <class Starts, class Columns, class Values>
CsrView(size_t, size_t, const Starts&, const Columns&, const Values&)
    -> CsrView<std::ranges::range_value_t<Values>, std::ranges::range_value_t<Columns>>;

// The same, with its arrays.
template <Scalar T, SparseIndex Index = int32_t>
class CsrMatrix : public CsrView<T, Index> {
 public:
  CsrMatrix(size_t rows, size_t cols, Array<Index> row_starts, Array<Index> columns, Array<T> values)
      : CsrView<T, Index>(rows, cols, row_starts, columns, values),
        own_row_starts_(std::move(row_starts)),
        own_columns_(std::move(columns)),
        own_values_(std::move(values)) {}

  std::span<T> writable_values() { return own_values_; }

 private:
  Array<Index> own_row_starts_;
  Array<Index> own_columns_;
  Array<T> own_values_;
};

// y = alpha A x + beta y, straight from the CSR arrays. y is not read if beta is 0, nor A and x if alpha is.
// Throws std::invalid_argument if a size does not fit A, or if x and y overlap.
template <Scalar T, SparseIndex Index>
void spmv(std::type_identity_t<T> alpha, const CsrView<T, Index>& a,
          std::span<const std::type_identity_t<T>> x, std::type_identity_t<T> beta,
          std::span<std::type_identity_t<T>> y);

enum class SpmvFormat {
  automatic,
  csr,
  blocked,    // small dense blocks with one index each
  sell,       // SELL-C-sigma, with 16-bit column offsets where they reach
  diagonals,  // no indices, and only one triangle of a symmetric matrix
  tiles,      // sorted by column within blocks of rows, for scattered patterns
};

namespace kernels {
template <class T>
class Format;
}

// A copy of a matrix in the format that multiplies it fastest, for when it is used many times. Several
// threads may multiply with one plan at once.
template <Scalar T>
class SpmvPlan {
 public:
  // Throws std::invalid_argument if a format is named that does not suit the matrix. Complex ones get CSR.
  template <SparseIndex Index>
  explicit SpmvPlan(const CsrView<T, Index>& a, SpmvFormat format = SpmvFormat::automatic);

  // As `spmv`.
  void multiply(T alpha, std::span<const T> x, T beta, std::span<T> y) const;

  size_t rows() const;
  size_t cols() const;
  SpmvFormat format() const;
  std::string description() const;  // "3x3 blocks"
  size_t bytes() const;

 private:
  std::shared_ptr<const kernels::Format<T>> format_;
};

}  // namespace rafter
