#pragma once

#include <functional>
#include <string>
#include <vector>

#include "rafter/sparse.hpp"

namespace rafter::kernels {

// Where a square matrix has its entries.
struct Sparsity {
  std::string name;
  size_t rows = 0;
  // Appends a row's columns, in any order and with repeats.
  std::function<void(size_t row, std::vector<size_t>& columns)> list_columns;
};

Sparsity stencil_5(size_t edge);
Sparsity stencil_27(size_t edge);
// Hexahedra with three unknowns at each node, so 27 dense blocks of 3x3 in each three rows.
Sparsity finite_elements(size_t edge);
// 16 to 32 entries in each row, anywhere within 5000 of the diagonal.
Sparsity random_band(size_t rows);
// Chung and Lu's random graph with degrees of exponent 2.5 and mean 10, its vertices in no order.
Sparsity power_law(size_t rows);

enum class Values {
  random,
  positive_definite,  // random too, but symmetric and dominated by the diagonal; for a symmetric sparsity
};

template <Real T, SparseIndex Index>
CsrMatrix<T, Index> generate(const Sparsity& sparsity, Values values = Values::random);

}  // namespace rafter::kernels
