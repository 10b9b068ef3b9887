#include "kernels/filter/simd.hpp"

#include <hwy/cache_control.h>

#include <tuple>

#include "kernels/filter/reference.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/filter/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// `Count` rows from `top` on, which share their sums across.
template <class T, size_t Count>
class RowGroup {
 public:
  RowGroup(Rows<const T> in, Rows<T> out, size_t top) : in_(in), out_(out), top_(top) {
    for (size_t k = 0; k < Count + 2; ++k) lines_[k] = in[std::min(clamped_before(top + k), in.count - 1)];
  }

  // By whole lines, which the rows must begin alike for. Gives the first column that it leaves.
  template <bool Streams>
  size_t average_lines(size_t col) const {
    const hn::ScalableTag<T> d;
    for (; col + line < in_.width; col += line) {
      hn::Vec<decltype(d)> above[vectors], middle[vectors];
#pragma GCC unroll 8
      for (size_t k = 0; k < Count + 2; ++k) {
        if (Streams && k >= 2) prefetch_ahead(lines_[k] + col, row_prefetch_bytes);
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; ++v) {
          const size_t at = col + v * lanes_of<T>;
          const auto below = across(d, lines_[k] + at);
          if (k >= 2) {
            const auto mean = (above[v] + middle[v] + below) * hn::Set(d, ninth<T>);
            Streams ? hn::Stream(mean, d, out_[top_ + k - 2] + at)
                    : hn::StoreU(mean, d, out_[top_ + k - 2] + at);
          }
          above[v] = k == 0 ? below : middle[v];
          middle[v] = below;
        }
      }
    }
    return col;
  }

  // Of columns that have both neighbours.
  void average_each(size_t first, size_t last) const {
    for (size_t k = 0; k < Count; ++k) {
      for_each_vector<T, 1>(first, last, [=, this](auto d, size_t col) RAFTER_SIMD_LAMBDA {
        const auto sum =
            across(d, lines_[k] + col) + across(d, lines_[k + 1] + col) + across(d, lines_[k + 2] + col);
        hn::StoreU(sum * hn::Set(d, ninth<T>), d, out_[top_ + k] + col);
      });
    }
  }

  void average(bool bypass_caches) const {
    const size_t head = 1 + elements_before_line(out_[top_] + 1, in_.width - 1);
    const size_t last = in_.width - 1;
    for (size_t k = 0; k < Count; ++k) out_[top_ + k][0] = average_at(&lines_[k], 0, in_.width);
    average_each(1, std::min(head, last));
    average_each(bypass_caches ? average_lines<true>(head) : average_lines<false>(head), last);
    for (size_t k = 0; k < Count; ++k) out_[top_ + k][last] = average_at(&lines_[k], last, in_.width);
  }

 private:
  static constexpr size_t line = line_bytes / sizeof(T), vectors = line / lanes_of<T>;

  template <class D>
  static HWY_INLINE auto across(D d, const T* place) {
    return hn::LoadU(d, place - 1) + hn::LoadU(d, place) + hn::LoadU(d, place + 1);
  }

  Rows<const T> in_;
  Rows<T> out_;
  size_t top_;
  const T* lines_[Count + 2];
};

template <class T>
void average_rows(Rows<const T> in, Rows<T> out, Range rows, bool bypass_caches) {
  size_t row = rows.first;
  if (!bypass_caches || out.stride * sizeof(T) % line_bytes == 0) {
    for (; row + filter_rows <= rows.last; row += filter_rows)
      RowGroup<T, filter_rows>(in, out, row).average(bypass_caches);
  }
  for (; row < rows.last; ++row) RowGroup<T, 1>(in, out, row).average(bypass_caches);
  if (bypass_caches) hwy::FlushStream();
}

const auto* list_filter_loops() {
  static constexpr std::tuple<FilterLoop<float>, FilterLoop<double>> loops{average_rows, average_rows};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_filter_loops);

template <class T>
FilterLoop<T> filter_loop() {
  return std::get<FilterLoop<T>>(*HWY_DYNAMIC_DISPATCH(list_filter_loops)());
}
template FilterLoop<float> filter_loop();
template FilterLoop<double> filter_loop();

}  // namespace rafter::kernels
#endif
