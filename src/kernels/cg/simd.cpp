#include "kernels/cg/simd.hpp"

#include <tuple>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cg/simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/core/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {
namespace {

template <class T>
void turn(T step, T beta, const T* r, const T* weights, T* p, T* x, size_t size) {
  const auto turn_to = [=](auto z, auto d, size_t i) RAFTER_SIMD_LAMBDA {
    prefetch_ahead(r + i);
    prefetch_ahead(p + i);
    prefetch_ahead(x + i);
    const auto old = hn::LoadU(d, p + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, step), old, hn::LoadU(d, x + i)), d, x + i);
    hn::StoreU(hn::MulAdd(hn::Set(d, beta), old, z), d, p + i);
  };
  if (weights == nullptr)
    return for_each_vector<T>(
        0, size, [=](auto d, size_t i) RAFTER_SIMD_LAMBDA { turn_to(hn::LoadU(d, r + i), d, i); });
  for_each_vector<T>(0, size, [=](auto d, size_t i) RAFTER_SIMD_LAMBDA {
    turn_to(hn::Mul(hn::LoadU(d, r + i), hn::LoadU(d, weights + i)), d, i);
  });
}

template <class T>
double descend(T alpha, const T* q, T* r, size_t size) {
  return sum_vectors<T, 4>(0, size, [=](auto d, size_t i, auto sum) RAFTER_SIMD_LAMBDA {
    const auto residual = hn::NegMulAdd(hn::Set(d, alpha), hn::LoadU(d, q + i), hn::LoadU(d, r + i));
    hn::StoreU(residual, d, r + i);
    return hn::MulAdd(residual, residual, sum);
  });
}

template <class T>
double weighted_squares(const T* r, const T* weights, size_t size) {
  return sum_vectors<T, 4>(0, size, [=](auto d, size_t i, auto sum) RAFTER_SIMD_LAMBDA {
    prefetch_ahead(weights + i);
    const auto residual = hn::LoadU(d, r + i);
    return hn::MulAdd(hn::Mul(residual, hn::LoadU(d, weights + i)), residual, sum);
  });
}

template <class T>
double squared_differences(const T* first, const T* second, size_t size) {
  return sum_vectors<T, 4>(0, size, [=](auto d, size_t i, auto sum) RAFTER_SIMD_LAMBDA {
    const auto difference = hn::Sub(hn::LoadU(d, first + i), hn::LoadU(d, second + i));
    return hn::MulAdd(difference, difference, sum);
  });
}

template <class T>
double descend_on_grid(T alpha, const GridRun<T>& p, T* r) {
  const T *above = p.above, *middle = p.middle, *below = p.below;
  const auto add = [=](auto d, size_t i, auto left, auto right, auto sum) RAFTER_SIMD_LAMBDA {
    const auto around =
        hn::Add(hn::Add(left, right), hn::Add(hn::LoadU(d, above + i), hn::LoadU(d, below + i)));
    const auto minus_q = hn::NegMulAdd(hn::Set(d, T{4}), hn::LoadU(d, middle + i), around);
    const auto residual = hn::MulAdd(hn::Set(d, alpha), minus_q, hn::LoadU(d, r + i));
    hn::StoreU(residual, d, r + i);
    return hn::MulAdd(residual, residual, sum);
  };
  const auto add_end = [&](size_t i) RAFTER_SIMD_LAMBDA {
    const hn::CappedTag<T, 1> one;
    return hn::GetLane(add(one, i, hn::Set(one, i == 0 ? p.before : middle[i - 1]),
                           hn::Set(one, i + 1 == p.size ? p.after : middle[i + 1]), hn::Zero(one)));
  };
  double total = add_end(0);
  total += sum_vectors<T, 4>(1, p.size - 1, [=](auto d, size_t i, auto sum) RAFTER_SIMD_LAMBDA {
    prefetch_ahead(below + i);
    prefetch_ahead(r + i);
    return add(d, i, hn::LoadU(d, middle + i - 1), hn::LoadU(d, middle + i + 1), sum);
  });
  return p.size > 1 ? total + add_end(p.size - 1) : total;
}

template <class T>
constexpr CgLoops<T> loops_for{turn<T>, descend<T>, weighted_squares<T>, squared_differences<T>,
                               descend_on_grid<T>};

const auto* list_cg_loops() {
  static constexpr std::tuple loops{loops_for<float>, loops_for<double>};
  return &loops;
}

}  // namespace
}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rafter::kernels {

HWY_EXPORT(list_cg_loops);

template <class T>
const CgLoops<T>& cg_loops() {
  return std::get<CgLoops<T>>(*HWY_DYNAMIC_DISPATCH(list_cg_loops)());
}
template const CgLoops<float>& cg_loops();
template const CgLoops<double>& cg_loops();

}  // namespace rafter::kernels
#endif
