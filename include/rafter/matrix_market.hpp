#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include "rafter/sparse.hpp"

namespace rafter {

// `what()` is "FILE:LINE: CAUSE; REMEDY".
class MatrixMarketError : public std::runtime_error {
 public:
  MatrixMarketError(const std::filesystem::path& path, uint64_t line, const std::string& cause,
                    const std::string& remedy);

  uint64_t line() const { return line_; }  // from 1; 0 if the fault is in no line

 private:
  uint64_t line_;
};

struct MatrixMarketHeader {
  enum class Layout { coordinate, array };
  enum class Field { real, integer, pattern, complex };
  enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  uint64_t rows = 0;
  uint64_t cols = 0;
  uint64_t entries = 0;    // in the file
  uint64_t size_line = 0;  // from 1

  // Once they are mirrored.
  uint64_t most_nnz() const { return symmetry == Symmetry::general ? entries : 2 * entries; }
  bool needs_64_bit_indices() const { return std::max({rows, cols, most_nnz()}) > INT32_MAX; }
};

// Reads a plain or gzipped file once, so a pipe will do; "-" is standard input. The header tells which types
// to ask for. All faults of the file are a MatrixMarketError.
class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::filesystem::path& path);
  MatrixMarketReader(MatrixMarketReader&&) noexcept;
  ~MatrixMarketReader();

  const MatrixMarketHeader& header() const;

  // Both triangles, sorted, with repeated entries summed and stored zeros kept. A pattern's values are 1.
  template <Scalar T, SparseIndex Index = int32_t>
  CsrMatrix<T, Index> read();

  // After `read`: the entries that were added to an earlier one, mirrored ones included.
  uint64_t summed_entries() const;
  // After `read`: the file states a symmetry, yet has entries in both triangles, and some were summed.
  bool may_be_doubled() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <Scalar T = double, SparseIndex Index = int32_t>
CsrMatrix<T, Index> read_matrix_market(const std::filesystem::path& path) {
  return MatrixMarketReader(path).read<T, Index>();
}

// A matrix of one column or one row, in either layout.
template <Scalar T = double>
Array<T> read_matrix_market_vector(const std::filesystem::path& path);

// With the fewest digits that read back exactly, and gzipped if the name ends in ".gz". An old file is
// replaced only by a whole new one. A matrix is written as general coordinates, and a vector as an array.
template <Scalar T, SparseIndex Index>
void write_matrix_market(const std::filesystem::path& path, const CsrView<T, Index>& a);
template <Scalar T>
void write_matrix_market_vector(const std::filesystem::path& path, std::span<const T> vector);
template <std::ranges::contiguous_range Vector>
void write_matrix_market_vector(const std::filesystem::path& path, const Vector& vector) {
  using T = std::ranges::range_value_t<Vector>;
  write_matrix_market_vector<T>(path, std::span<const T>(vector));
}

}  // namespace rafter
