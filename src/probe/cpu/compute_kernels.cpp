#include "probe/cpu/compute_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "probe/cpu/compute_kernels.cpp"
#include <hwy/foreach_target.h>

#include "probe/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::probe::HWY_NAMESPACE {
namespace {

// At least FMA latency x pipes: 5 x 2 on x86, where 16 registers must do, and up to 4 x 4 or 9 x 2 on Arm.
constexpr int accumulators = HWY_ARCH_X86 ? 12 : 24;
// Enough for the loop's own count and branch to take no measurable share of the issue slots.
constexpr int steps_per_iteration = 48;

// Highway's one-lane vectors use packed instructions, so scalar code gets the same interface here.
template <class T>
struct Scalars {
  using Lane = T;
  static int lanes() { return 1; }
  static HWY_INLINE T all(T value) { return value; }
  static HWY_INLINE T add(T a, T b) { return a + b; }
  static HWY_INLINE T multiply(T a, T b) { return a * b; }
  static HWY_INLINE T fma(T a, T b, T c) { return std::fma(a, b, c); }
  static HWY_INLINE T first_lane(T value) { return value; }
};

template <class D>
struct Vectors {
  using Lane = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static int lanes() { return static_cast<int>(hn::Lanes(D())); }
  static HWY_INLINE V all(Lane value) { return hn::Set(D(), value); }
  static HWY_INLINE V add(V a, V b) { return hn::Add(a, b); }
  static HWY_INLINE V multiply(V a, V b) { return hn::Mul(a, b); }
  static HWY_INLINE V fma(V a, V b, V c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE Lane first_lane(V value) { return hn::GetLane(value); }
};

template <class Ops>
HWY_INLINE auto unknown(typename Ops::Lane value) {
  auto result = Ops::all(value);
  forget(result);
  return result;
}

template <class Ops>
double run_chain(size_t iterations) {
  const auto one = unknown<Ops>(1);
  auto sum = unknown<Ops>(0);
  for (; iterations > 0; --iterations) {
#pragma GCC unroll steps_per_iteration
    for (int step = 0; step < steps_per_iteration; ++step) sum = Ops::add(sum, one);
  }
  return sum;
}

// Beside two FMA pipes, some cores have one adder and some have two.
enum class Mix { adds_and_multiplies, fmas, two_fmas_per_add, one_fma_per_add };

template <class Ops, Mix Kind, bool Odd, class V>
HWY_INLINE void step(V& a, V b, V& sum) {
  forget(a);
  if constexpr (Kind != Mix::adds_and_multiplies) {
    sum = Ops::fma(a, b, sum);
  } else if constexpr (HWY_ARCH_X86 && HWY_NATIVE_FMA) {
    // Four pipes need more chains than AVX2 has registers, but its results need not feed anything.
    keep(Odd ? Ops::add(a, b) : Ops::multiply(a, b));
  } else {
    sum = Odd ? Ops::add(sum, b) : Ops::multiply(sum, b);
  }
  forget(sum);
  if constexpr (Kind == Mix::one_fma_per_add || (Kind == Mix::two_fmas_per_add && Odd)) keep(Ops::add(a, b));
}

// The accumulators are a parameter pack because SVE vectors cannot be put in an array.
template <class Ops, Mix Kind, size_t... Index, class... V>
HWY_INLINE double accumulate(size_t iterations, std::index_sequence<Index...> /*indices*/, V... sums) {
  auto a = unknown<Ops>(1);
  const auto b = unknown<Ops>(1);
  for (; iterations > 0; --iterations) {
#pragma GCC unroll steps_per_iteration
    for (int steps = 0; steps < steps_per_iteration; steps += accumulators) {
      (step < Ops, Kind, Index % 2 == 1 > (a, b, sums), ...);
    }
  }
  return Ops::lanes() * (double{Ops::first_lane(sums)} + ...);
}

template <class Ops, Mix Kind, size_t... Index>
HWY_INLINE double accumulate_from_zero(size_t iterations, std::index_sequence<Index...> indices) {
  return accumulate<Ops, Kind>(iterations, indices, unknown<Ops>(0 * Index)...);
}

template <class Ops, Mix Kind>
double run_mix(size_t iterations) {
  return accumulate_from_zero<Ops, Kind>(iterations, std::make_index_sequence<accumulators>());
}

template <class Ops>
ComputeKernel describe(ComputeKind kind, int flops_per_two_steps, double (*run)(size_t)) {
  constexpr int lane_bits = 8 * sizeof(typename Ops::Lane);
  return {.precision = lane_bits == 64 ? Precision::fp64 : Precision::fp32,
          .kind = kind,
          .vector_bits = Ops::lanes() * lane_bits,
          .flops_per_iteration = Ops::lanes() * flops_per_two_steps * steps_per_iteration / 2,
          .run = run};
}

template <class T>
void list_scalar(std::vector<ComputeKernel>& kernels) {
  using Ops = Scalars<T>;
  kernels.push_back(describe<Ops>(ComputeKind::chain, 2, run_chain<Ops>));
  kernels.push_back(describe<Ops>(ComputeKind::scalar, 2, run_mix<Ops, Mix::adds_and_multiplies>));
  if constexpr (HWY_NATIVE_FMA)
    kernels.push_back(describe<Ops>(ComputeKind::fma, 4, run_mix<Ops, Mix::fmas>));
}

template <class D>
void list_vector(std::vector<ComputeKernel>& kernels) {
  using Ops = Vectors<D>;
  kernels.push_back(describe<Ops>(ComputeKind::add, 2, run_mix<Ops, Mix::adds_and_multiplies>));
  if constexpr (HWY_NATIVE_FMA) {
    kernels.push_back(describe<Ops>(ComputeKind::fma, 4, run_mix<Ops, Mix::fmas>));
    kernels.push_back(describe<Ops>(ComputeKind::fma_add, 5, run_mix<Ops, Mix::two_fmas_per_add>));
    kernels.push_back(describe<Ops>(ComputeKind::fma_add, 6, run_mix<Ops, Mix::one_fma_per_add>));
  }
}

template <size_t Bytes>
void list_vectors_from(std::vector<ComputeKernel>& kernels) {
  if constexpr (Bytes <= HWY_MAX_BYTES) {
    list_vector<hn::CappedTag<double, Bytes / sizeof(double)>>(kernels);
    list_vector<hn::CappedTag<float, Bytes / sizeof(float)>>(kernels);
    list_vectors_from<2 * Bytes>(kernels);
  }
}

std::vector<ComputeKernel> list_kernels() {
  std::vector<ComputeKernel> kernels;
  list_scalar<double>(kernels);
  list_scalar<float>(kernels);
  // A scalable instruction set has one width only: the hardware's.
  constexpr size_t narrowest_bytes = std::max(16, HWY_HAVE_SCALABLE * HWY_MAX_BYTES);
  if (HWY_TARGET != HWY_SCALAR) list_vectors_from<narrowest_bytes>(kernels);
  return kernels;
}

const char* target_name() { return HWY_TARGET == HWY_AVX3 ? "AVX-512" : hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace rafter::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::probe {

HWY_EXPORT(list_kernels);
HWY_EXPORT(target_name);

std::vector<ComputeKernel> compute_kernels() { return HWY_DYNAMIC_DISPATCH(list_kernels)(); }

std::string simd_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace rafter::probe
#endif
