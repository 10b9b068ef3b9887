#include "kernels/dense/gemv_simd.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense/gemv_simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// Calls `body(d, col)` for each vector of the rows, then with a tag of one lane for the rest.
template <size_t Count, class T, class Body>
HWY_INLINE void across_rows(Rows<const T> a, const Body& body) {
  constexpr size_t line = line_bytes / sizeof(T);
  size_t col = 0;
  for (; col + line <= a.width; col += line) {
#pragma GCC unroll 8
    for (size_t k = 0; k < Count; ++k) prefetch_ahead(a[k] + col, row_prefetch_bytes);
#pragma GCC unroll 4
    for (size_t lane = 0; lane < line; lane += lanes_of<T>) body(hn::ScalableTag<T>(), col + lane);
  }
  for_each_vector<T, 1>(col, a.width, body);
}

template <class T, size_t Count>
HWY_INLINE void dot_group(T alpha, Rows<const T> a, const T* x, T* y) {
  const hn::ScalableTag<T> full;
  hn::Vec<decltype(full)> sums[Count];
  T rests[Count] = {};
#pragma GCC unroll 8
  for (size_t k = 0; k < Count; ++k) sums[k] = hn::Zero(full);
  across_rows<Count>(a, [&](auto d, size_t col) RAFTER_SIMD_LAMBDA {
#pragma GCC unroll 8
    for (size_t k = 0; k < Count; ++k) {
      if constexpr (std::is_same_v<hn::Vec<decltype(d)>, hn::Vec<decltype(full)>>) {
        sums[k] = hn::MulAdd(hn::LoadU(d, a[k] + col), hn::LoadU(d, x + col), sums[k]);
      } else {
        rests[k] += a[k][col] * x[col];
      }
    }
  });
#pragma GCC unroll 8
  for (size_t k = 0; k < Count; ++k) y[k] += alpha * (hn::GetLane(hn::SumOfLanes(full, sums[k])) + rests[k]);
}

template <class T>
void dot_rows(T alpha, Rows<const T> a, const T* x, T* y) {
  size_t row = 0;
  for (; row + gemv_rows <= a.count; row += gemv_rows)
    dot_group<T, gemv_rows>(alpha, a.block(row, 0, gemv_rows, a.width), x, y + row);
  for (; row < a.count; ++row) y[row] += alpha * static_cast<T>(sum_products(a[row], x, a.width));
}

template <class T, size_t Count>
HWY_INLINE void add_group(T alpha, Rows<const T> a, const T* x, T* y) {
  T factors[Count];
  for (size_t k = 0; k < Count; ++k) factors[k] = alpha * x[k];
  across_rows<Count>(a, [&](auto d, size_t col) RAFTER_SIMD_LAMBDA {
    auto sum = hn::LoadU(d, y + col);
#pragma GCC unroll 8
    for (size_t k = 0; k < Count; ++k)
      sum = hn::MulAdd(hn::Set(d, factors[k]), hn::LoadU(d, a[k] + col), sum);
    hn::StoreU(sum, d, y + col);
  });
}

template <class T>
void add_rows(T alpha, Rows<const T> a, const T* x, T* y) {
  size_t row = 0;
  for (; row + gemv_rows <= a.count; row += gemv_rows)
    add_group<T, gemv_rows>(alpha, a.block(row, 0, gemv_rows, a.width), x + row, y);
  for (; row < a.count; ++row) add_group<T, 1>(alpha, a.block(row, 0, 1, a.width), x + row, y);
}

template <class T>
void add_product_by_rows(Rows<const T> a, Rows<const T> b, Rows<T> c) {
  for (size_t row = 0; row < c.count; ++row) {
    for (size_t k = 0; k < b.count; ++k) {
      for_each_vector<T>(
          0, c.width, [factor = a[row][k], from = b[k], to = c[row]](auto d, size_t col) RAFTER_SIMD_LAMBDA {
            hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, from + col), hn::LoadU(d, to + col)), d,
                       to + col);
          });
    }
  }
}

const auto* list_gemv_loops() {
  static constexpr std::tuple loops{
      GemvLoops<float>{dot_rows<float>, add_rows<float>, add_product_by_rows<float>},
      GemvLoops<double>{dot_rows<double>, add_rows<double>, add_product_by_rows<double>}};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_gemv_loops);

template <class T>
const GemvLoops<T>& gemv_loops() {
  return std::get<GemvLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_gemv_loops)());
}
template const GemvLoops<float>& gemv_loops();
template const GemvLoops<double>& gemv_loops();

}  // namespace rafter::kernels
#endif
