// Each format first inspects a matrix, which is cheap, and builds its copy only if it is chosen.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "kernels/sparse/format.hpp"

namespace rafter::kernels {

template <class T>
using FormatPointer = std::unique_ptr<const Format<T>>;

template <class T>
struct Candidate {
  double bytes = 0;
  std::function<FormatPointer<T>()> build;  // once only; it refers to the matrix
};

template <class T>
using MaybeCandidate = std::optional<Candidate<T>>;

// Uses the caller's arrays.
template <class T, class Index>
FormatPointer<T> borrow_csr(const CsrView<T, Index>& a);
// With 32-bit indices where those reach.
template <class T, class Index>
Candidate<T> inspect_csr(const CsrView<T, Index>& a);

// These are empty if the format would take more than `most_bytes`.

// With that edge, or else with the one of `block_edges` that takes least.
template <class T, class Index>
MaybeCandidate<T> inspect_blocks(const CsrView<T, Index>& a, double most_bytes,
                                 std::optional<size_t> edge = {});

enum class ColumnOffsets { always_32_bits, short_where_they_reach };
template <class T, class Index>
MaybeCandidate<T> inspect_sell(const CsrView<T, Index>& a, double most_bytes,
                               ColumnOffsets offsets = ColumnOffsets::short_where_they_reach);

template <class T, class Index>
MaybeCandidate<T> inspect_diagonals(const CsrView<T, Index>& a, double most_bytes);

template <class T, class Index>
MaybeCandidate<T> inspect_tiles(const CsrView<T, Index>& a, double most_bytes);

// What a format may take that the user names.
template <class T, class Index>
double most_named_bytes(const CsrView<T, Index>& a) {
  return 3.0 * static_cast<double>(a.bytes()) + (1 << 16);
}

// What `SpmvPlan` holds.
template <class T, class Index>
FormatPointer<T> plan_format(const CsrView<T, Index>& a, SpmvFormat format = SpmvFormat::automatic);

template <class T, class Index>
Range entries_of(const CsrView<T, Index>& a, Range rows) {
  return {static_cast<size_t>(a.row_starts()[rows.first]), static_cast<size_t>(a.row_starts()[rows.last])};
}

template <class T, class Index>
Range entries_of(const CsrView<T, Index>& a, size_t row) {
  return entries_of(a, Range{row, row + 1});
}

template <class T, class Index, class Rows>
std::span<const Index> columns_of(const CsrView<T, Index>& a, Rows rows) {
  const Range entries = entries_of(a, rows);
  return a.columns().subspan(entries.first, entries.size());
}

}  // namespace rafter::kernels
