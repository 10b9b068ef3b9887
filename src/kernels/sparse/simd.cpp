#include "kernels/sparse/simd.hpp"

#include <bit>
#include <cmath>

#include "kernels/sparse/instances.hpp"
#include "rafter/detail/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sparse/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// By single loads. Gather instructions are no faster on AMD's cores, nor on Intel's since the microcode
// against Downfall, and they take no 16-bit indices.
template <class D, class T, class Column>
HWY_INLINE hn::Vec<D> gather(D d, const T* x, const Column* columns) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::LoadU(d, x + columns[0]);
  } else {
    const hn::Half<D> half;
    // Found by its arguments, since the scalar target has none.
    return Combine(d, gather(half, x, columns + hn::MaxLanes(half)), gather(half, x, columns));
  }
}

template <class T, class Index>
void sum_csr(const CsrRows<T, Index>& window, const T* x, T* sums) {
  // Wider vectors would leave most rows to the tail.
  const hn::CappedTag<T, 4> d;
  constexpr size_t lanes = hn::MaxLanes(d);
  const auto [starts, rows, columns, values] = window;
  size_t entry = starts[0];
  for (size_t row = 0; row < rows; ++row) {
    const size_t end = starts[row + 1];
    auto sum = hn::Zero(d), other = hn::Zero(d);
    for (; entry + 2 * lanes <= end; entry += 2 * lanes) {
      prefetch_ahead(values + entry);
      prefetch_ahead(columns + entry);
      sum = hn::MulAdd(hn::LoadU(d, values + entry), gather(d, x, columns + entry), sum);
      other = hn::MulAdd(hn::LoadU(d, values + entry + lanes), gather(d, x, columns + entry + lanes), other);
    }
    prefetch_ahead(values + entry);
    prefetch_ahead(columns + entry);
    T rest = 0;
    for (; entry < end; ++entry) rest += values[entry] * x[columns[entry]];
    sums[row] = rest + hn::GetLane(hn::SumOfLanes(d, hn::Add(sum, other)));
  }
}

template <class T, class Index>
void sum_complex_csr(const CsrRows<T, Index>& window, const T* x, T* sums) {
  for (size_t row = 0; row < window.rows; ++row) {
    T sum = 0;
    for (Index entry = window.starts[row]; entry < window.starts[row + 1]; ++entry)
      sum += window.values[entry] * x[window.columns[entry]];
    sums[row] = sum;
  }
}

// Lanes beyond a block's edge hold a part of its next column. Their sums are overwritten by the next row's.
template <class T, size_t Edge>
void sum_blocks(const BlockRows<T>& window, const T* x, T* sums) {
  const hn::CappedTag<T, std::bit_ceil(Edge)> d;
  constexpr size_t lanes = hn::MaxLanes(d), pieces = (Edge + lanes - 1) / lanes,
                   chains = Edge % 3 == 0 ? 3 : 2;
  const auto [starts, block_rows, first_columns, blocks] = window;
  for (size_t row = 0; row < block_rows; ++row) {
    hn::Vec<decltype(d)> parts[pieces * chains];
#pragma GCC unroll 18
    for (auto& part : parts) part = hn::Zero(d);
    for (size_t block = starts[row], end = starts[row + 1]; block < end; ++block) {
      const T* values = blocks.unit(block, Edge * Edge);
      const T* factors = x + first_columns[block];
      // The whole lead in each stripe: where DRAM takes 190 ns, a share of it costs a quarter of the rate.
      prefetch_ahead(values);
#pragma GCC unroll 36
      for (size_t step = 0; step < Edge * pieces; ++step) {
        const size_t column = step / pieces, piece = step % pieces;
        auto& part = parts[piece * chains + column % chains];
        part = hn::MulAdd(hn::LoadU(d, values + column * Edge + piece * lanes), hn::Set(d, factors[column]),
                          part);
      }
    }
#pragma GCC unroll 6
    for (size_t piece = 0; piece < pieces; ++piece) {
      auto sum = hn::Add(parts[piece * chains], parts[piece * chains + 1]);
      if constexpr (chains == 3) sum = hn::Add(sum, parts[piece * chains + 2]);
      hn::StoreU(sum, d, sums + row * Edge + piece * lanes);
    }
  }
}

template <class T, class Column>
void sum_slices(const Slices<T, Column>& window, const T* x, T* sums) {
  const hn::CappedTag<T, slice_rows<T>> d;
  constexpr size_t height = slice_rows<T>, lanes = hn::MaxLanes(d), pieces = height / lanes;
  auto [widths, rows, columns, all_values, unit] = window;
  for (const uint32_t width : widths) {
    hn::Vec<decltype(d)> parts[pieces];
#pragma GCC unroll 16
    for (auto& part : parts) part = hn::Zero(d);
    for (uint32_t left = width; left > 0; --left, ++unit, columns += height) {
      const T* values = all_values.unit(unit, height);
      prefetch_ahead(values, prefetch_bytes / stripes);
      prefetch_ahead(columns, prefetch_bytes / stripes);
#pragma GCC unroll 16
      for (size_t piece = 0; piece < pieces; ++piece)
        parts[piece] = hn::MulAdd(hn::LoadU(d, values + piece * lanes), gather(d, x, columns + piece * lanes),
                                  parts[piece]);
    }
    T sorted[height];
#pragma GCC unroll 16
    for (size_t piece = 0; piece < pieces; ++piece) hn::StoreU(parts[piece], d, sorted + piece * lanes);
#pragma GCC unroll 16
    for (const T sum : sorted) sums[*rows++] = sum;
  }
}

template <size_t Count, class T>
void add_diagonals(const Diagonal<T>* diagonals, ptrdiff_t first_row, size_t rows, const T* x, T* sums) {
  std::array<const T*, Count> values, factors;
#pragma GCC unroll 8
  for (size_t k = 0; k < Count; ++k) {
    values[k] = diagonals[k].values + (first_row + diagonals[k].shift);
    factors[k] = x + (first_row + diagonals[k].offset);
  }
  for_each_vector<T, 2>(0, rows, [=](auto d, size_t i) RAFTER_SIMD_LAMBDA {
    auto sum = hn::LoadU(d, sums + i);
#pragma GCC unroll 8
    for (size_t k = 0; k < Count; ++k)
      sum = hn::MulAdd(hn::LoadU(d, values[k] + i), hn::LoadU(d, factors[k] + i), sum);
    hn::StoreU(sum, d, sums + i);
  });
}

// In even groups of no more streams than the prefetchers follow well.
template <class T>
void sum_diagonals(const DiagonalRows<T>& window, const T* x, T* sums) {
  static constexpr auto adders = []<size_t... Less>(std::index_sequence<Less...>) {
    return std::array{add_diagonals<Less + 1, T>...};
  }(std::make_index_sequence<most_streams>());
  const auto [diagonals, first_row, rows] = window;
  std::fill_n(sums, rows, T{0});
  const size_t groups = (diagonals.size() + most_streams - 1) / most_streams;
  for (size_t group = 0; group < groups; ++group) {
    const Range own = Part{group, groups}.of(diagonals.size(), 1);
    adders[own.size() - 1](&diagonals[own.first], first_row, rows, x, sums);
  }
}

// Squares are never negative, so infinities do not cancel.
template <class T>
bool has_nan(const T* sums, size_t size) {
  return std::isnan(sum_products(sums, sums, size));
}

template <class T>
constexpr SparseLoops<T> real_loops{{sum_csr<T, int32_t>, sum_csr<T, int64_t>},
                                    {sum_blocks<T, block_edges[0]>, sum_blocks<T, block_edges[1]>,
                                     sum_blocks<T, block_edges[2]>, sum_blocks<T, block_edges[3]>},
                                    {sum_slices<T, uint16_t>, sum_slices<T, uint32_t>},
                                    sum_diagonals<T>,
                                    has_nan<T>};

template <class T>
constexpr SparseLoops<T> complex_loops{{sum_complex_csr<T, int32_t>, sum_complex_csr<T, int64_t>}};

const auto* list_sparse_loops() {
  static constexpr std::tuple loops{real_loops<float>, real_loops<double>, complex_loops<std::complex<float>>,
                                    complex_loops<std::complex<double>>};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_sparse_loops);

template <class T>
const SparseLoops<T>& sparse_loops() {
  return std::get<SparseLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_sparse_loops)());
}

#define RAFTER_INSTANCE(T) template const SparseLoops<T>& sparse_loops();
RAFTER_FOR_SCALARS(RAFTER_INSTANCE)
#undef RAFTER_INSTANCE

}  // namespace rafter::kernels
#endif
