// Included once for each instruction set, so the guard toggles with Highway's.
#if defined(RAFTER_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RAFTER_SIMD_INL
#undef RAFTER_SIMD_INL
#else
#define RAFTER_SIMD_INL
#endif

#include <hwy/highway.h>

#include <type_traits>

#if HWY_ARCH_X86
#define RAFTER_FLOAT_REGISTER "v"
#elif HWY_ARCH_ARM_A64
#define RAFTER_FLOAT_REGISTER "w"
#else
#define RAFTER_FLOAT_REGISTER "f"
#endif

HWY_BEFORE_NAMESPACE();
namespace rafter::probe::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Scalars and SVE vectors are registers themselves; Highway wraps the others in a class.
template <class V>
HWY_INLINE auto& in_register(V& value) {
  if constexpr (std::is_class_v<V>) {
    return value.raw;
  } else {
    return value;
  }
}

// Makes the compiler compute a value that nothing uses. Costs no instruction.
template <class V>
HWY_INLINE void keep(V value) {
  asm volatile("" : : RAFTER_FLOAT_REGISTER(in_register(value)));
}

// Makes the compiler forget what a value is, so that it cannot reuse an earlier result. Costs no instruction.
template <class V>
HWY_INLINE void forget(V& value) {
  asm volatile("" : "+" RAFTER_FLOAT_REGISTER(in_register(value)));
}

}  // namespace rafter::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
