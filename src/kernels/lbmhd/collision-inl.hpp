// The reference's collision in fewer operations. Highway includes this once for each instruction set.
#if defined(RAFTER_COLLISION_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RAFTER_COLLISION_INL
#undef RAFTER_COLLISION_INL
#else
#define RAFTER_COLLISION_INL
#endif

#include "kernels/core/loops-inl.hpp"
#include "kernels/lbmhd/directions.hpp"

HWY_BEFORE_NAMESPACE();
namespace rafter::kernels::HWY_NAMESPACE {

// Of terms with the factors -1, 0 and 1. Once the loops are unrolled, only the additions are left.
template <class V>
class SignedSum {
 public:
  HWY_INLINE explicit SignedSum(V zero) : sum_(zero) {}

  HWY_INLINE void add(int sign, V term) {
    if (sign == 0) return;
    sum_ = sign < 0 ? sum_ - term : is_empty_ ? term : sum_ + term;
    is_empty_ = false;
  }
  HWY_INLINE V value() const { return sum_; }

 private:
  V sum_;
  bool is_empty_ = true;
};

// Opposite directions share the even part of their equilibrium, and differ in the sign of the odd part.
// `number` makes a V of a double, and `store(q, value)` takes each result.
template <class V, class Number, class Store>
class Collision {
 public:
  HWY_INLINE Collision(const V* f, const Number& number, const Store& store)
      : f_(f), number_(number), store_(store), zero_(number(0)) {}

  HWY_INLINE void run(mhd::Relaxation rates) {
    find_moments();
    relax_field(rates.field);
    relax_fluid(rates.fluid);
  }

 private:
  static constexpr size_t fluid_rest = mhd::fluid_count / 2, field_rest = mhd::field_count / 2;

  HWY_INLINE void find_moments() {
    SignedSum<V> momentum[3]{SignedSum(zero_), SignedSum(zero_), SignedSum(zero_)};
    density_ = f_[fluid_rest];
#pragma GCC unroll 13
    for (size_t i = fluid_rest + 1; i < mhd::fluid_count; ++i) {
      const V forth = f_[i], back = f_[2 * fluid_rest - i], difference = forth - back;
      density_ = density_ + (forth + back);
#pragma GCC unroll 3
      for (size_t axis = 0; axis < 3; ++axis) momentum[axis].add(mhd::fluid_directions[i][axis], difference);
    }
    const V volume = number_(1) / density_;
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; ++axis) {
      j_[axis] = momentum[axis].value();
      u_[axis] = j_[axis] * volume;
      b_[axis] = f_[mhd::field_component(field_rest, axis)];
#pragma GCC unroll 7
      for (size_t i = 0; i < field_rest; ++i)
        b_[axis] = b_[axis] +
                   (f_[mhd::field_component(i, axis)] + f_[mhd::field_component(2 * field_rest - i, axis)]);
    }
  }

  HWY_INLINE void relax_pair(size_t forth, size_t back, V kept, V even, V odd) const {
    store_(forth, kept * f_[forth] + (even + odd));
    store_(back, kept * f_[back] + (even - odd));
  }

  HWY_INLINE void relax_field(double rate) const {
    const V kept = number_(1 - rate);
    V flux[3];  // of component a + 1 along axis a
#pragma GCC unroll 3
    for (size_t a = 0; a < 3; ++a) flux[a] = number_(3) * (u_[a] * b_[(a + 1) % 3] - b_[a] * u_[(a + 1) % 3]);
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; ++axis) {
      const size_t rest = mhd::field_component(field_rest, axis), before = (axis + 2) % 3,
                   after = (axis + 1) % 3;
      store_(rest, kept * f_[rest] + number_(rate * mhd::field_weights[0]) * b_[axis]);
      const V face_even = number_(rate * mhd::field_weights[1]) * b_[axis];
      const V corner_even = number_(rate * mhd::field_weights[3]) * b_[axis];
#pragma GCC unroll 7
      for (size_t i = field_rest + 1; i < mhd::field_count; ++i) {
        const mhd::Direction c = mhd::field_directions[i];
        SignedSum<V> odd(zero_);
        odd.add(c[before], flux[before]);
        odd.add(-c[after], flux[axis]);
        relax_pair(mhd::field_component(i, axis), mhd::field_component(2 * field_rest - i, axis), kept,
                   mhd::moving_axes(c) == 1 ? face_even : corner_even,
                   number_(rate * mhd::field_weights[mhd::moving_axes(c)]) * odd.value());
      }
    }
  }

  HWY_INLINE void relax_fluid(double rate) const {
    const V kept = number_(1 - rate),
            pressure = number_(0.5) * (b_[0] * b_[0] + b_[1] * b_[1] + b_[2] * b_[2]);
    V normal[3], shear[3];  // of the stress; shear a is that of the axes a and a + 1
#pragma GCC unroll 3
    for (size_t a = 0; a < 3; ++a) {
      normal[a] = number_(4.5) * (j_[a] * u_[a] - b_[a] * b_[a] + pressure);
      shear[a] = number_(9) * (j_[a] * u_[(a + 1) % 3] - b_[a] * b_[(a + 1) % 3]);
    }
    const V isotropic = density_ - number_(1.0 / 3) * (normal[0] + normal[1] + normal[2]);
    store_(fluid_rest, kept * f_[fluid_rest] + number_(rate * mhd::fluid_weights[0]) * isotropic);
#pragma GCC unroll 13
    for (size_t i = fluid_rest + 1; i < mhd::fluid_count; ++i) {
      const mhd::Direction c = mhd::fluid_directions[i];
      SignedSum<V> even(zero_), odd(zero_);
      even.add(1, isotropic);
#pragma GCC unroll 3
      for (size_t a = 0; a < 3; ++a) {
        even.add(c[a] * c[a], normal[a]);
        even.add(c[a] * c[(a + 1) % 3], shear[a]);
        odd.add(c[2 - a], j_[2 - a]);
      }
      const double weight = rate * mhd::fluid_weights[mhd::moving_axes(c)];
      relax_pair(i, 2 * fluid_rest - i, kept, number_(weight) * even.value(),
                 number_(3 * weight) * odd.value());
    }
  }

  const V* f_;
  const Number& number_;
  const Store& store_;
  V zero_;
  V density_;
  V j_[3];  // the momentum
  V u_[3];
  V b_[3];
};

}  // namespace rafter::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
