#include "kernels/nbody/simd.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nbody/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

// x86 estimates a reciprocal root to 12 bits or more. Elsewhere it is divided out.
constexpr bool has_estimate = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;

// Each has three sums in registers.
constexpr size_t targets_at_once = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

template <class T>
constexpr T five_thirds = T{5} / 3;

// r^-3, over `strength`. For an estimate y of 1/r, Newton's step for the cube is 3/2 y^3 (5/3 - r^2 y^2).
template <class D, class V>
HWY_INLINE V inverse_cube(D d, V squared) {
  using T = hn::TFromD<D>;
  if constexpr (!has_estimate) {
    return hn::Set(d, 1) / (squared * hn::Sqrt(squared));
  } else {
    V y;
    if constexpr (std::is_same_v<T, float>) {
      y = hn::ApproximateReciprocalSqrt(squared);
    } else {
      // A step of third order gives 33 bits.
      y = hn::PromoteTo(d, hn::ApproximateReciprocalSqrt(hn::DemoteTo(hn::Rebind<float, D>(), squared)));
      const V error = hn::NegMulAdd(squared * y, y, hn::Set(d, 1));
      y = hn::MulAdd(y * error, hn::MulAdd(error, hn::Set(d, 0.375), hn::Set(d, 0.5)), y);
    }
    const V y_squared = y * y;
    return y_squared * y * hn::NegMulAdd(squared, y_squared, hn::Set(d, five_thirds<T>));
  }
}

template <class T, size_t Count, bool IsMutual>
HWY_INLINE void pull_group(const BodyColumns<T> targets, const BodyColumns<T> sources, T softening_squared) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  V place[Count][3], mass[Count], sums[Count][3];
#pragma GCC unroll 12
  for (size_t k = 0; k < 3 * Count; ++k) {
    place[k / 3][k % 3] = hn::Set(d, targets.position[k % 3][k / 3]);
    mass[k / 3] = hn::Set(d, targets.mass[k / 3]);
    sums[k / 3][k % 3] = hn::Zero(d);
  }
  for (size_t j = 0; j < sources.size; j += lanes_of<T>) {
    V back[3];
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; ++axis)
      back[axis] = IsMutual ? hn::Load(d, sources.pull[axis] + j) : hn::Zero(d);
#pragma GCC unroll 4
    for (size_t i = 0; i < Count; ++i) {
      V apart[3], squared = hn::Set(d, softening_squared);
#pragma GCC unroll 3
      for (size_t axis = 0; axis < 3; ++axis) {
        apart[axis] = hn::Load(d, sources.position[axis] + j) - place[i][axis];
        squared = hn::MulAdd(apart[axis], apart[axis], squared);
      }
      const V cube = inverse_cube(d, squared), forth = cube * hn::Load(d, sources.mass + j),
              in_return = cube * mass[i];
#pragma GCC unroll 3
      for (size_t axis = 0; axis < 3; ++axis) {
        sums[i][axis] = hn::MulAdd(forth, apart[axis], sums[i][axis]);
        back[axis] = hn::NegMulAdd(in_return, apart[axis], back[axis]);
      }
    }
#pragma GCC unroll 3
    for (size_t axis = 0; axis < (IsMutual ? 3 : 0); ++axis) hn::Store(back[axis], d, sources.pull[axis] + j);
  }
#pragma GCC unroll 12
  for (size_t k = 0; k < 3 * Count; ++k)
    targets.pull[k % 3][k / 3] += hn::GetLane(hn::SumOfLanes(d, sums[k / 3][k % 3]));
}

template <class T, size_t Count, bool IsMutual>
void pull(const BodyColumns<T>& targets, const BodyColumns<T>& sources, T softening_squared) {
  for (size_t i = 0; i < targets.size; i += Count)
    pull_group<T, Count, IsMutual>(targets.part({i, i + Count}), sources, softening_squared);
}

template <class T>
constexpr GravityLoops<T> loops_for() {
  // Differences 3, their squares 6, the mass 1, the sums 6; and the same 7 for the other body.
  const double flops = 16 + (!has_estimate ? 3 : std::is_same_v<T, float> ? 6 : 14);
  return {pull<T, 1, false>,
          pull<T, targets_at_once, false>,
          pull<T, targets_at_once, true>,
          targets_at_once,
          has_estimate ? 1 / (double{five_thirds<T>} - 1) : 1,
          flops,
          flops + 7};
}

const auto* list_gravity_loops() {
  static constexpr std::tuple loops{loops_for<float>(), loops_for<double>()};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_gravity_loops);

template <class T>
const GravityLoops<T>& gravity_loops() {
  return std::get<GravityLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_gravity_loops)());
}
template const GravityLoops<float>& gravity_loops();
template const GravityLoops<double>& gravity_loops();

}  // namespace rafter::kernels
#endif
