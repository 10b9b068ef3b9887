#include "kernels/fft/simd.hpp"

#include <hwy/cache_control.h>

#include <tuple>

#include "kernels/core/scratch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fft/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/transpose-inl.hpp"
#include "kernels/fft/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// Transforms one block of columns, by decimation in frequency. `load(row)` and `store(row, values)` are each
// called once for each row.
template <class D, class T = hn::TFromD<D>>
class Columns {
 public:
  using C = Complexes<D>;
  static constexpr size_t row_size = 2 * C::lanes;

  template <class Load, class Store>
  static void transform(const ColumnPasses<T>& passes, T* work, const Load& load, const Store& store) {
    const size_t radix = passes.first_radix, span = passes.length / radix;
    const std::complex<T>* roots = passes.roots.data();
    radix == 8 ? pass<8>(load, work, span, roots) : pass<4>(load, work, span, roots);
    const Parts parts{work, radix, span, 0, 1, roots + span * (radix - 1)};
    passes.last_radix == 8   ? finish<8>(parts, store)
    : passes.last_radix == 4 ? finish<4>(parts, store)
                             : finish<1>(parts, store);
  }

  static HWY_INLINE auto loader_of(const T* rows) {
    return [rows](size_t row) RAFTER_SIMD_LAMBDA { return C::load(rows + row * row_size); };
  }

 private:
  // What a pass leaves: transforms of `span` rows. The outputs of part p are those from `first + p * stride`
  // on, `count * stride` apart.
  struct Parts {
    T* rows;
    size_t count;
    size_t span;
    size_t first;
    size_t stride;
    const std::complex<T>* roots;
  };

  template <size_t Radix, class Load>
  static void pass(const Load load, T* to, size_t span, const std::complex<T>* roots) {
    for (size_t i = 0; i < span; ++i, roots += Radix - 1) {
      C x[Radix];
#pragma GCC unroll 8
      for (size_t k = 0; k < Radix; ++k) x[k] = load(i + k * span);
      butterfly(x, [&](size_t k, const C& value) RAFTER_SIMD_LAMBDA {
        (k == 0 ? value : value * C::all(roots[k - 1])).store(to + (i + k * span) * row_size);
      });
    }
  }

  // Depth first, so that the later passes find their part in L1.
  template <size_t LastRadix, class Store>
  static void finish(const Parts& parts, const Store& store) {
    const size_t stride = parts.count * parts.stride;
    if (LastRadix == 1 || parts.span == LastRadix) return last_pass<LastRadix>(parts, store);
    for (size_t part = 0, span = parts.span / 8; part < parts.count; ++part) {
      T* const rows = parts.rows + part * parts.span * row_size;
      pass<8>(loader_of(rows), rows, span, parts.roots);
      finish<LastRadix>({rows, 8, span, parts.first + part * parts.stride, stride, parts.roots + 7 * span},
                        store);
    }
  }

  template <size_t LastRadix, class Store>
  static HWY_INLINE void last_pass(const Parts parts, const Store store) {
    const size_t stride = parts.count * parts.stride;
    const T* rows = parts.rows;
    for (size_t first = parts.first; first < parts.first + stride;
         first += parts.stride, rows += LastRadix * row_size) {
      C x[LastRadix];
#pragma GCC unroll 8
      for (size_t k = 0; k < LastRadix; ++k) x[k] = C::load(rows + k * row_size);
      butterfly(x, [&](size_t k, const C& value) RAFTER_SIMD_LAMBDA { store(first + k * stride, value); });
    }
  }
};

template <bool HasAllTurns, class D, class T>
void first_step_in(D d, const FftCall<T>& call, Range blocks) {
  using C = Complexes<D>;
  constexpr size_t lanes = C::lanes, row_size = 2 * lanes;
  const FftTables<T>& tables = call.tables;
  const size_t rows = tables.rows, cols = tables.cols, block_size = rows * row_size;
  T* const work = thread_scratch<T>(2 * staggered_size<T>(block_size));
  T* const turned = work + staggered_size<T>(block_size);
  for (size_t block = blocks.first; block < blocks.last; ++block) {
    const T* const in = call.in + block * row_size;
    const auto load = [=, sign = call.sign](size_t row) RAFTER_SIMD_LAMBDA {
      const C values = C::load_pairs(in + 2 * cols * row);
      return C{values.re, values.im * hn::Set(d, sign)};
    };
    const T* const turns = tables.turns.data() + (HasAllTurns ? block * block_size : 0);
    const UnitRoots* const roots = &tables.roots;
    Columns<D>::transform(tables.first, work, load, [=](size_t row, C values) RAFTER_SIMD_LAMBDA {
      values = values * C::load(turns + row * row_size);
      if constexpr (!HasAllTurns) {
        values = values * C::all(std::complex<T>((*roots)(row * block * lanes)));
      }
      values.store(turned + row * row_size);
    });
    for (size_t row = 0; row < rows; row += lanes) {
      T* const to = call.between + row * 2 * cols + block * lanes * row_size;
#pragma GCC unroll 2
      for (size_t half = 0; half < row_size; half += lanes)
        transpose_square(d, turned + row * row_size + half, row_size, to + half, row_size);
    }
  }
}

template <bool Streams, class D, class T>
void second_step_in(D d, const FftCall<T>& call, Range blocks) {
  using C = Complexes<D>;
  constexpr size_t row_size = 2 * C::lanes;
  const size_t rows = call.tables.rows, block_size = call.tables.cols * row_size;
  const T scale = call.scale, signed_scale = scale * call.sign;
  for (size_t block = blocks.first; block < blocks.last; ++block) {
    T *const work = call.between + block * block_size, *const out = call.out + block * row_size;
    Columns<D>::transform(call.tables.second, work, Columns<D>::loader_of(work),
                          [=](size_t row, const C& values) RAFTER_SIMD_LAMBDA {
                            const C scaled{values.re * hn::Set(d, scale),
                                           values.im * hn::Set(d, signed_scale)};
                            T* const place = out + 2 * rows * row;
                            if (!Streams) return scaled.store_pairs(place);
                            alignas(line_bytes) T pairs[row_size];
                            scaled.store_pairs(pairs);
                            hn::Stream(hn::Load(d, pairs), d, place);
                            hn::Stream(hn::Load(d, pairs + C::lanes), d, place + C::lanes);
                            for (size_t byte = 0; byte < row_size * sizeof(T); byte += line_bytes)
                              prefetch_to_second(work + block_size + row * row_size, byte);
                          });
  }
  if (Streams) hwy::FlushStream();
}

// A short transform has too few columns for the widest vectors.
template <class T>
void first_step(const FftCall<T>& call, Range blocks) {
  if (!call.tables.has_all_turns) return first_step_in<false>(hn::ScalableTag<T>(), call, blocks);
  if (call.tables.lanes == lanes_of<T>) return first_step_in<true>(hn::ScalableTag<T>(), call, blocks);
  first_step_in<true>(hn::CappedTag<T, 4>(), call, blocks);
}

template <class T>
void second_step(const FftCall<T>& call, Range blocks) {
  if (call.bypass_caches) return second_step_in<true>(hn::ScalableTag<T>(), call, blocks);
  if (call.tables.lanes == lanes_of<T>) return second_step_in<false>(hn::ScalableTag<T>(), call, blocks);
  second_step_in<false>(hn::CappedTag<T, 4>(), call, blocks);
}

const auto* list_fft_loops() {
  static constexpr std::tuple loops{
      FftLoops<float>{lanes_of<float>, first_step<float>, second_step<float>},
      FftLoops<double>{lanes_of<double>, first_step<double>, second_step<double>}};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_fft_loops);

template <class T>
const FftLoops<T>& fft_loops() {
  return std::get<FftLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_fft_loops)());
}
template const FftLoops<float>& fft_loops();
template const FftLoops<double>& fft_loops();

}  // namespace rafter::kernels
#endif
