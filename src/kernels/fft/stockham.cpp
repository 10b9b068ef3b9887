#include <bit>
#include <tuple>

#include "kernels/fft/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fft/stockham.cpp"
#include <hwy/foreach_target.h>

#include "kernels/fft/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// `count` transforms are interleaved, and afterwards `Radix` times as many shorter ones.
template <size_t Radix, size_t Lanes, class T>
void stockham_pass(const std::complex<T>* from, std::complex<T>* to, size_t size, size_t count,
                   const std::complex<T>* roots) {
  using C = Complexes<hn::CappedTag<T, Lanes>>;
  for (size_t start = 0; start < size / Radix; start += count) {
    for (size_t i = 0; i < count; i += C::lanes) {
      C x[Radix];
#pragma GCC unroll 4
      for (size_t k = 0; k < Radix; ++k)
        x[k] = C::load_pairs(reinterpret_cast<const T*>(from + start + i + k * size / Radix));
      butterfly(x, [&](size_t k, const C& value) RAFTER_SIMD_LAMBDA {
        (k == 0 ? value : value * C::all(roots[k * start]))
            .store_pairs(reinterpret_cast<T*>(to + Radix * start + k * count + i));
      });
    }
  }
}

template <class T>
void stockham(const std::complex<T>* in, std::complex<T>* out, std::complex<T>* spare, size_t size,
              const std::complex<T>* roots, bool uses_vectors) {
  const int bits = std::countr_zero(size);
  if ((bits + 1) / 2 % 2 == 0) std::swap(out, spare);
  for (size_t count = 1; count < size; in = out, std::swap(out, spare)) {
    const size_t lanes = uses_vectors ? count : 1;
    const bool halves = count == 1 && bits % 2 == 1;
    (halves                 ? stockham_pass<2, 1, T>
     : lanes >= lanes_of<T> ? stockham_pass<4, lanes_of<T>, T>
     : lanes >= 4           ? stockham_pass<4, 4, T>
                            : stockham_pass<4, 1, T>)(in, out, size, count, roots);
    count *= halves ? 2 : 4;
  }
}

const auto* list_stockham() {
  static constexpr std::tuple functions{&stockham<float>, &stockham<double>};
  return &functions;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_stockham);

template <class T>
void stockham_fft(const std::complex<T>* in, std::complex<T>* out, std::complex<T>* spare, size_t size,
                  const std::complex<T>* roots, bool uses_vectors) {
  std::get<decltype(&stockham_fft<T>)> (*HWY_DYNAMIC_DISPATCH(list_stockham)())(in, out, spare, size, roots,
                                                                                uses_vectors);
}
template decltype(stockham_fft<float>) stockham_fft<float>;
template decltype(stockham_fft<double>) stockham_fft<double>;

}  // namespace rafter::kernels
#endif
