#include "kernels/diffusion/simd.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/diffusion/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

template <class D, class V, class T>
HWY_INLINE V next_value(D d, V above, const T* centre_place, V centre, V below, V base, V factor) {
  const V around = (hn::LoadU(d, centre_place - 1) + hn::LoadU(d, centre_place + 1)) + (above + below);
  return hn::MulAdd(factor, hn::NegMulAdd(hn::Set(d, 4), centre, around), base);
}

template <class T>
void update_row(const StageRow<T>& row, Range cols) {
  const auto update = [row](auto d, size_t col) RAFTER_SIMD_LAMBDA {
    hn::StoreU(
        next_value(d, hn::LoadU(d, row.above + col), row.centre + col, hn::LoadU(d, row.centre + col),
                   hn::LoadU(d, row.below + col), hn::LoadU(d, row.base + col), hn::Set(d, row.factor)),
        d, row.out + col);
  };
  const size_t aligned = cols.first + elements_before_line(row.out + cols.first, cols.size());
  for_each_vector<T, 1>(cols.first, aligned, update);
  for_each_vector<T, 1>(aligned, cols.last, update);
}

// One stage of `Count` rows from `top` on. A second stage adds to what its ring holds.
template <size_t Count, bool IsSecond, class T>
void update_rows(const Front<T>& front, std::ptrdiff_t stage, size_t top) {
  const hn::ScalableTag<T> d;
  const T* from[Count + 2];
  const T* const ring = front.rings[1 - stage % 2];
  const std::ptrdiff_t to_other_ring = front.rings[stage % 2] - ring;
  size_t slot = (top - 1) % front.ring_rows;
#pragma GCC unroll 8
  for (size_t k = 0; k < Count + 2; ++k, slot = slot + 1 == front.ring_rows ? 0 : slot + 1)
    from[k] = ring + slot * front.pitch;
  const auto out = [&](size_t k) { return const_cast<T*>(from[k]) + to_other_ring; };
  // The first stages fetch the coming rows as they go: all at once would stall the core.
  const size_t fetched = front.stages < std::ssize(front.coming) ? 2 * (stage - 1) : stage - 1;
  const T* const coming = fetched < wavefront_rows ? front.coming[fetched] : from[0];
  const T* const also_coming = front.stages < std::ssize(front.coming) && fetched + 1 < wavefront_rows
                                   ? front.coming[fetched + 1]
                                   : from[0];
  const auto factor = hn::Set(d, front.is_two_stage && !IsSecond ? front.factor / 2 : front.factor);
  const size_t halo = front.stages - stage;
  const std::ptrdiff_t last = front.width + (front.keeps_last ? 0 : halo);
  for (std::ptrdiff_t col = front.keeps_first ? 0 : -rounded_up(halo, lanes_of<T>); col < last;
       col += lanes_of<T>) {
    prefetch_to_second(coming, col * sizeof(T));
    prefetch_to_second(also_coming, col * sizeof(T));
    auto above = hn::Load(d, from[0] + col), centre = hn::Load(d, from[1] + col);
    hn::Vec<decltype(d)> values[Count];
#pragma GCC unroll 8
    for (size_t k = 1; k <= Count; ++k) {
      const auto below = hn::Load(d, from[k + 1] + col);
      values[k - 1] = next_value(d, above, from[k] + col, centre, below,
                                 IsSecond ? hn::Load(d, out(k) + col) : centre, factor);
      above = centre;
      centre = below;
    }
#pragma GCC unroll 8
    for (size_t k = 1; k <= Count; ++k) hn::Store(values[k - 1], d, out(k) + col);
  }
#pragma GCC unroll 8
  for (size_t k = 1; k <= Count; ++k) {
    if (front.keeps_first) out(k)[0] = from[k][0];
    if (front.keeps_last) out(k)[front.width - 1] = from[k][front.width - 1];
  }
}

template <class T>
void advance_front(const Front<T>& front) {
  const auto signed_row = [](size_t row) { return static_cast<std::ptrdiff_t>(row); };
  for (std::ptrdiff_t stage = 1; stage <= front.stages; ++stage) {
    const std::ptrdiff_t first =
        std::max({signed_row(front.joined.first) - stage, stage, signed_row(front.inner.first)});
    const std::ptrdiff_t last = std::min(signed_row(front.joined.last) - stage, signed_row(front.inner.last));
    const bool is_second = front.is_two_stage && stage % 2 == 0;
    if (last - first == wavefront_rows) {
      (is_second ? update_rows<wavefront_rows, true, T> : update_rows<wavefront_rows, false, T>)(front, stage,
                                                                                                 first);
      continue;
    }
    for (std::ptrdiff_t row = first; row < last; ++row)
      (is_second ? update_rows<1, true, T> : update_rows<1, false, T>)(front, stage, row);
  }
}

const auto* list_diffusion_loops() {
  static constexpr std::tuple loops{
      DiffusionLoops<float>{lanes_of<float>, update_row<float>, advance_front<float>},
      DiffusionLoops<double>{lanes_of<double>, update_row<double>, advance_front<double>}};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_diffusion_loops);

template <class T>
const DiffusionLoops<T>& diffusion_loops() {
  return std::get<DiffusionLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_diffusion_loops)());
}
template const DiffusionLoops<float>& diffusion_loops();
template const DiffusionLoops<double>& diffusion_loops();

}  // namespace rafter::kernels
#endif
