// y = A x as one would first write it.
#pragma once

#include "kernels/sparse/windows.hpp"
#include "rafter/sparse.hpp"

namespace rafter::kernels {

template <class T, class Index>
void multiply_plainly(const CsrView<T, Index>& a, Range rows, const T* x, T* y) {
  const Index *starts = a.row_starts().data(), *columns = a.columns().data();
  const T* values = a.values().data();
  for (size_t row = rows.first; row < rows.last; ++row) {
    T sum = 0;
    for (Index entry = starts[row]; entry < starts[row + 1]; ++entry)
      sum += values[entry] * x[columns[entry]];
    y[row] = sum;
  }
}

template <class T, class Index>
void multiply_plainly(const CsrView<T, Index>& a, const Windows& all, const T* x, T* y) {
  all.share_out([&](Range windows) {
    if (windows.size() > 0)
      multiply_plainly(a, Range{all.rows_of(windows.first).first, all.rows_of(windows.last - 1).last}, x, y);
  });
}

}  // namespace rafter::kernels
