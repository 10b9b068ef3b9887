#include "probe/cpu/memory_kernels.hpp"

#include <hwy/cache_control.h>

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "probe/cpu/memory_kernels.cpp"
#include <hwy/foreach_target.h>

#include "probe/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::probe::HWY_NAMESPACE {
namespace {

using Doubles = hn::ScalableTag<double>;

// With up to three loads a cycle, eight vectors leave the loop's pointers and branch enough issue slots.
constexpr size_t vectors_per_block = 8;
// Elsewhere Highway's Stream is an ordinary store.
constexpr bool has_non_temporal_stores = HWY_TARGET != HWY_SCALAR && (HWY_ARCH_X86 || HWY_HAVE_SCALABLE);

// The optimiser may neither merge passes nor turn a block into a call of memcpy.
HWY_INLINE void memory_barrier() { asm volatile("" : : : "memory"); }

// Hiding a pointer keeps it a pointer: Intel cores split an access with an index register in two.
HWY_INLINE void advance(double*& pointer, size_t elements) {
  pointer += elements;
  asm("" : "+r"(pointer));
}

template <size_t Streams>
void run_loads(const Arrays& arrays, size_t passes) {
  const Doubles d;
  const size_t lanes = hn::Lanes(d);
  const auto [first, spacing, length, factor] = arrays;
  for (; passes > 0; --passes) {
    std::array<double*, Streams> streams;
#pragma GCC unroll 4
    for (size_t stream = 0; stream < Streams; ++stream) streams[stream] = first + stream * spacing;
    while (streams[0] != first + length) {
#pragma GCC unroll 4
      for (double*& stream : streams) {
#pragma GCC unroll vectors_per_block
        for (size_t vector = 0; vector < vectors_per_block; ++vector)
          keep(hn::Load(d, stream + vector * lanes));
        advance(stream, vectors_per_block * lanes);
      }
      memory_barrier();
    }
  }
}

template <Pattern Kind, class V>
HWY_INLINE V value_to_store(V factor, const double* a, const double* b, const double* c) {
  const Doubles d;
  if constexpr (Kind == Pattern::update) return hn::Mul(factor, hn::Load(d, a));
  if constexpr (Kind == Pattern::copy) return hn::Load(d, b);
  if constexpr (Kind == Pattern::scale) return hn::Mul(factor, hn::Load(d, b));
  if constexpr (Kind == Pattern::add) return hn::Add(hn::Load(d, b), hn::Load(d, c));
  if constexpr (Kind == Pattern::triad) return hn::MulAdd(factor, hn::Load(d, c), hn::Load(d, b));
  return factor;
}

template <Pattern Kind, size_t Sources, bool NonTemporal>
void run_stores(const Arrays& arrays, size_t passes) {
  const Doubles d;
  const size_t lanes = hn::Lanes(d);
  const size_t block = vectors_per_block * lanes;
  const auto [first, spacing, length, scalar] = arrays;
  const auto factor = hn::Set(d, scalar);
  for (; passes > 0; --passes) {
    double* b = Sources > 0 ? first + spacing : first;
    double* c = Sources > 1 ? b + spacing : first;
    for (double* a = first; a != first + length; advance(a, block), advance(b, block), advance(c, block)) {
      const auto value = [&](size_t vector) HWY_ATTR {
        const size_t i = vector * lanes;
        return value_to_store<Kind>(factor, a + i, b + i, c + i);
      };
      const auto store = [&](auto result, size_t vector) HWY_ATTR {
        NonTemporal ? hn::Stream(result, d, a + vector * lanes) : hn::Store(result, d, a + vector * lanes);
        memory_barrier();
      };
      // A copy is fastest when no load comes between the stores to one line. With two sources, loads and
      // stores must alternate to keep both kinds of port busy.
      constexpr size_t group = Sources == 1 ? 4 : 1;
#pragma GCC unroll vectors_per_block
      for (size_t vector = 0; vector < vectors_per_block; vector += group) {
        const auto v0 = value(vector);
        if constexpr (group == 1) {
          store(v0, vector);
        } else {
          const auto v1 = value(vector + 1), v2 = value(vector + 2), v3 = value(vector + 3);
          store(v0, vector);
          store(v1, vector + 1);
          store(v2, vector + 2);
          store(v3, vector + 3);
        }
      }
    }
  }
  if (NonTemporal) hwy::FlushStream();
}

void load_scattered(const ScatteredLines& lines, size_t begin, size_t end) {
  // No vector may be wider than a line.
  const hn::CappedTag<double, 8> d;
  const auto [first, count, line_elements] = lines;
  for (size_t visit = begin; visit < end; ++visit) {
    const double* line = first + scattered_line(visit, count) * line_elements;
    for (const double* const next = line + line_elements; line < next; line += 8) {
#pragma GCC unroll 8
      for (size_t i = 0; i < 8; i += hn::Lanes(d)) keep(hn::Load(d, line + i));
    }
  }
}

template <Pattern Kind, int Sources>
void list_stores(std::vector<StreamKernel>& kernels, Pattern non_temporal) {
  kernels.push_back({Kind, Sources + 1, Sources, 1, true, run_stores<Kind, Sources, false>});
  if constexpr (has_non_temporal_stores) {
    kernels.push_back({non_temporal, Sources + 1, Sources, 1, false, run_stores<Kind, Sources, true>});
  }
}

MemoryKernels list_kernels() {
  std::vector<StreamKernel> streams{
      {Pattern::load, 1, 1, 0, false, run_loads<1>},
      // Prefetchers work stream by stream, so several streams keep more lines in flight than one.
      {Pattern::load, 4, 4, 0, false, run_loads<4>},
      {Pattern::update, 1, 1, 1, false, run_stores<Pattern::update, 0, false>},
  };
  list_stores<Pattern::store, 0>(streams, Pattern::store_nt);
  list_stores<Pattern::copy, 1>(streams, Pattern::copy_nt);
  list_stores<Pattern::scale, 1>(streams, Pattern::scale_nt);
  list_stores<Pattern::add, 2>(streams, Pattern::add_nt);
  list_stores<Pattern::triad, 2>(streams, Pattern::triad_nt);
  const size_t lanes = hn::Lanes(Doubles());
  return {static_cast<int>(64 * lanes), vectors_per_block * lanes, streams, load_scattered};
}

}  // namespace
}  // namespace rafter::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::probe {

HWY_EXPORT(list_kernels);

MemoryKernels memory_kernels() { return HWY_DYNAMIC_DISPATCH(list_kernels)(); }

}  // namespace rafter::probe
#endif
