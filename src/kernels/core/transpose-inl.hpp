// Transposing in registers. Highway includes this once for each instruction set.
#if defined(RAFTER_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RAFTER_TRANSPOSE_INL
#undef RAFTER_TRANSPOSE_INL
#else
#define RAFTER_TRANSPOSE_INL
#endif

#include "kernels/core/loops-inl.hpp"
#include "kernels/core/matrices.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {

// `rows` are as many vectors as one has lanes.
template <class D>
HWY_INLINE void transpose_vectors([[maybe_unused]] D d, [[maybe_unused]] hn::Vec<D>* rows) {
#if HWY_TARGET != HWY_SCALAR
  constexpr size_t lanes = hn::MaxLanes(D()), half = lanes / 2;
  // Two sources cross 128-bit blocks in one instruction only with AVX-512. With 256 bits, all rounds but the
  // last stay within the blocks.
  constexpr bool has_two_blocks = lanes * sizeof(hn::TFromD<D>) == 32;
  constexpr size_t group = has_two_blocks ? half : lanes;
  hn::Vec<D> next[lanes];
#pragma GCC unroll 4
  for (size_t round = 1; round < group; round *= 2) {
#pragma GCC unroll 8
    for (size_t pair = 0; pair < half; ++pair) {
      if constexpr (has_two_blocks) {
        const size_t low = pair / (group / 2) * group + pair % (group / 2);
        next[2 * pair] = hn::InterleaveLower(d, rows[low], rows[low + group / 2]);
        next[2 * pair + 1] = hn::InterleaveUpper(d, rows[low], rows[low + group / 2]);
      } else {
        next[pair] = hn::ConcatEven(d, rows[2 * pair + 1], rows[2 * pair]);
        next[half + pair] = hn::ConcatOdd(d, rows[2 * pair + 1], rows[2 * pair]);
      }
    }
#pragma GCC unroll 16
    for (size_t row = 0; row < lanes; ++row) rows[row] = next[row];
  }
  if constexpr (has_two_blocks) {
#pragma GCC unroll 4
    for (size_t row = 0; row < half; ++row) {
      rows[row] = hn::ConcatLowerLower(d, next[half + row], next[row]);
      rows[half + row] = hn::ConcatUpperUpper(d, next[half + row], next[row]);
    }
  }
#endif
}

template <class D, class T>
HWY_INLINE void transpose_square(D d, const T* from, size_t from_stride, T* to, size_t to_stride) {
  constexpr size_t lanes = hn::MaxLanes(D());
  hn::Vec<D> rows[lanes];
#pragma GCC unroll 16
  for (size_t row = 0; row < lanes; ++row) rows[row] = hn::LoadU(d, from + row * from_stride);
  transpose_vectors(d, rows);
#pragma GCC unroll 16
  for (size_t row = 0; row < lanes; ++row) hn::StoreU(rows[row], d, to + row * to_stride);
}

// Of a block that fits a cache. The last square of each side overlaps the one before it.
template <class T, size_t Lanes = lanes_of<T>>
void transpose_block(Rows<const T> from, T* to, size_t to_stride) {
  if constexpr (Lanes * sizeof(T) < 16) {
    for (size_t row = 0; row < from.count; ++row) {
      for (size_t col = 0; col < from.width; ++col) to[col * to_stride + row] = from[row][col];
    }
  } else if (from.count < Lanes || from.width < Lanes) {
    transpose_block<T, Lanes / 2>(from, to, to_stride);
  } else {
    for (size_t j = 0; j < from.width; j += Lanes) {
      const size_t col = std::min(j, from.width - Lanes);
      for (size_t i = 0; i < from.count; i += Lanes) {
        const size_t row = std::min(i, from.count - Lanes);
        transpose_square(hn::CappedTag<T, Lanes>(), from[row] + col, from.stride, to + col * to_stride + row,
                         to_stride);
      }
    }
  }
}

}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
