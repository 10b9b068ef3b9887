// Small forward transforms, one in each lane. Highway includes this once for each instruction set.
#if defined(RAFTER_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RAFTER_BUTTERFLIES_INL
#undef RAFTER_BUTTERFLIES_INL
#else
#define RAFTER_BUTTERFLIES_INL
#endif

#include <complex>
#include <numbers>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {

template <class D>
struct Complexes {
  using T = hn::TFromD<D>;
  static constexpr size_t lanes = hn::MaxLanes(D());

  hn::Vec<D> re, im;

  static HWY_INLINE Complexes all(std::complex<T> value) {
    return {hn::Set(D(), value.real()), hn::Set(D(), value.imag())};
  }

  // From a vector of real parts, followed by one of imaginary parts.
  static HWY_INLINE Complexes load(const T* place) {
    return {hn::LoadU(D(), place), hn::LoadU(D(), place + lanes)};
  }
  HWY_INLINE void store(T* place) const {
    hn::StoreU(re, D(), place);
    hn::StoreU(im, D(), place + lanes);
  }

  // From pairs, as std::complex keeps them.
  static HWY_INLINE Complexes load_pairs(const T* place) {
    if constexpr (lanes == 1) return load(place);
    Complexes values;
    hn::LoadInterleaved2(D(), place, values.re, values.im);
    return values;
  }
  HWY_INLINE void store_pairs(T* place) const {
    if constexpr (lanes == 1) return store(place);
    hn::StoreInterleaved2(re, im, D(), place);
  }

  HWY_INLINE Complexes operator+(const Complexes& other) const { return {re + other.re, im + other.im}; }
  HWY_INLINE Complexes operator-(const Complexes& other) const { return {re - other.re, im - other.im}; }
  HWY_INLINE Complexes operator*(const Complexes& other) const {
    return {hn::NegMulAdd(im, other.im, re * other.re), hn::MulAdd(im, other.re, re * other.im)};
  }
  HWY_INLINE Complexes plus_i_times(const Complexes& other) const { return {re - other.im, im + other.re}; }
  HWY_INLINE Complexes minus_i_times(const Complexes& other) const { return {re + other.im, im - other.re}; }
};

template <class C>
HWY_INLINE void butterfly_of_four(C& x0, C& x1, C& x2, C& x3) {
  const C even_sum = x0 + x2, even_difference = x0 - x2, odd_sum = x1 + x3, odd_difference = x1 - x3;
  x0 = even_sum + odd_sum;
  x1 = even_difference.minus_i_times(odd_difference);
  x2 = even_sum - odd_sum;
  x3 = even_difference.plus_i_times(odd_difference);
}

// Calls `store(k, value)` for each output, as soon as it is known: 16 registers cannot hold them all.
template <size_t Radix, class D, class Store>
HWY_INLINE void butterfly(Complexes<D> (&x)[Radix], const Store& store) {
  using C = Complexes<D>;
  if constexpr (Radix == 8) {
    C sums[4];
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k) sums[k] = x[k] + x[k + 4], x[k] = x[k] - x[k + 4];
    const C b0 = x[0], b1 = x[1], b2 = x[2], b3 = x[3];
    butterfly_of_four(sums[0], sums[1], sums[2], sums[3]);
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k) store(2 * k, sums[k]);
    // The eighth roots are (1 - i) and -(1 + i) times the root of a half, by which the last step multiplies.
    const C p = b1.minus_i_times(b1), q = b3.plus_i_times(b3), u = p - q, v = p + q;
    const C low = b0.minus_i_times(b2), high = b0.plus_i_times(b2);
    const auto root = hn::Set(D(), std::numbers::sqrt2_v<hn::TFromD<D>> / 2);
    store(1, C{hn::MulAdd(root, u.re, low.re), hn::MulAdd(root, u.im, low.im)});
    store(5, C{hn::NegMulAdd(root, u.re, low.re), hn::NegMulAdd(root, u.im, low.im)});
    store(3, C{hn::MulAdd(root, v.im, high.re), hn::NegMulAdd(root, v.re, high.im)});
    store(7, C{hn::NegMulAdd(root, v.im, high.re), hn::MulAdd(root, v.re, high.im)});
  } else if constexpr (Radix == 2) {
    store(0, x[0] + x[1]);
    store(1, x[0] - x[1]);
  } else {
    if constexpr (Radix == 4) butterfly_of_four(x[0], x[1], x[2], x[3]);
#pragma GCC unroll 4
    for (size_t k = 0; k < Radix; ++k) store(k, x[k]);
  }
}

}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
