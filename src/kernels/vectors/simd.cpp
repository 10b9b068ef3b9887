#include "kernels/vectors/simd.hpp"

#include <array>
#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/vectors/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// Long vectors are gone through in several stretches at once, which makes more streams for the prefetchers.
constexpr size_t stretches = most_streams / 2;

// The length of each, in whole lines; 0 for a vector that the core's own caches may hold.
template <class T>
HWY_INLINE size_t stretch_of(size_t size) {
  constexpr size_t least_bytes = 4 << 20;
  return size < least_bytes / sizeof(T) ? 0 : staggered_size<T>(size / stretches - 2 * 4096 / sizeof(T));
}

// y[i] = value(d, i), by stores that straddle no line.
template <class T, class Value>
HWY_INLINE void assign(const T* x, T* y, size_t size, const Value& value) {
  const size_t head = elements_before_line(y, size);
  const hn::CappedTag<T, 1> one;
  for (size_t i = 0; i < head; ++i) y[i] = hn::GetLane(value(one, i));
  const auto store = [=](auto d, size_t i) RAFTER_SIMD_LAMBDA { hn::StoreU(value(d, i), d, y + i); };
  const size_t stretch = stretch_of<T>(size - head);
  for (size_t i = head; i < head + stretch; i += line_bytes / sizeof(T)) {
#pragma GCC unroll 4
    for (size_t k = 0; k < stretches; ++k) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < line_bytes / sizeof(T); lane += lanes_of<T>)
        store(hn::ScalableTag<T>(), k * stretch + i + lane);
    }
  }
  // If x lies a little before y within a page, its loads wait for the stores before them, and then miss one
  // at a time. So they are asked for early, and go first. Where L1 holds both, asking only takes load slots.
  constexpr size_t ahead_bytes = 512, least_prefetched_bytes = 16 << 10;
  const hn::ScalableTag<T> d;
  constexpr size_t lanes = lanes_of<T>;
  size_t i = head + stretches * stretch;
  const auto assign_fours = [&](auto prefetches) RAFTER_SIMD_LAMBDA {
    for (; i + 4 * lanes <= size; i += 4 * lanes) {
      if constexpr (prefetches) {
#pragma GCC unroll 4
        for (size_t byte = 0; byte < 4 * lanes * sizeof(T); byte += line_bytes)
          prefetch_ahead(x + i, ahead_bytes + byte);
      }
      const std::array values{value(d, i), value(d, i + lanes), value(d, i + 2 * lanes),
                              value(d, i + 3 * lanes)};
#pragma GCC unroll 4
      for (size_t k = 0; k < 4; ++k) hn::StoreU(values[k], d, y + i + k * lanes);
    }
  };
  size * sizeof(T) > least_prefetched_bytes ? assign_fours(std::true_type{})
                                            : assign_fours(std::false_type{});
  for_each_vector<T, 1>(i, size, store);
}

template <class T>
void scale_into(T a, const T* x, T* y, size_t size, bool bypass_caches) {
  const auto scaled = [=](auto d, size_t i)
                          RAFTER_SIMD_LAMBDA { return hn::Mul(hn::Set(d, a), hn::LoadU(d, x + i)); };
  if (!bypass_caches) return assign(x, y, size, scaled);
  // A line that got both kinds of store would cost more than either.
  const size_t head = elements_before_line(y, size);
  const size_t tail = size - (size - head) % (line_bytes / sizeof(T));
  const hn::ScalableTag<T> d;
  for (size_t i = 0; i < head; ++i) y[i] = a * x[i];
  for (size_t i = head; i < tail; i += lanes_of<T>) hn::Stream(scaled(d, i), d, y + i);
  for (size_t i = tail; i < size; ++i) y[i] = a * x[i];
}

template <class T>
void axpby(T a, const T* x, T b, T* y, size_t size, bool bypass_caches) {
  if (a == 0) {
    if (b == 0) std::fill_n(y, size, T{0});
    if (b != 0 && b != 1) scale_into(b, y, y, size, false);
  } else if (b == 0) {
    scale_into(a, x, y, size, bypass_caches);
  } else if (b == 1) {
    assign(x, y, size, [=](auto d, size_t i) RAFTER_SIMD_LAMBDA {
      return hn::MulAdd(hn::Set(d, a), hn::LoadU(d, x + i), hn::LoadU(d, y + i));
    });
  } else {
    assign(x, y, size, [=](auto d, size_t i) RAFTER_SIMD_LAMBDA {
      return hn::MulAdd(hn::Set(d, a), hn::LoadU(d, x + i), hn::Mul(hn::Set(d, b), hn::LoadU(d, y + i)));
    });
  }
}

template <class T>
double dot(const T* x, const T* y, size_t size) {
  const size_t stretch = stretch_of<T>(size);
  double sum = 0;
  if (stretch > 0) {
    sum = sum_vectors<T, 2>(0, stretch, [=](auto d, size_t i, auto part) RAFTER_SIMD_LAMBDA {
      auto terms = hn::Mul(hn::LoadU(d, x + i), hn::LoadU(d, y + i));
#pragma GCC unroll 4
      for (size_t k = 1; k < stretches; ++k)
        terms = hn::MulAdd(hn::LoadU(d, x + k * stretch + i), hn::LoadU(d, y + k * stretch + i), terms);
      return hn::Add(part, terms);
    });
  }
  const size_t done = stretches * stretch;
  return sum + sum_products(x + done, y + done, size - done);
}

const auto* list_vector_loops() {
  static constexpr std::tuple loops{VectorLoops<float>{axpby<float>, dot<float>},
                                    VectorLoops<double>{axpby<double>, dot<double>}};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_vector_loops);

template <class T>
const VectorLoops<T>& vector_loops() {
  return std::get<VectorLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_vector_loops)());
}
template const VectorLoops<float>& vector_loops();
template const VectorLoops<double>& vector_loops();

}  // namespace rafter::kernels
#endif
