#pragma once

#include <cstddef>
#include <span>

namespace rafter::kernels {

// `what` is "spmv: x", and `because` "A's columns".
[[noreturn]] void refuse_size(const char* what, size_t size, size_t expected, const char* because);
[[noreturn]] void refuse_overlap(const char* what);

inline void require_size(const char* what, size_t size, size_t expected, const char* because) {
  if (size != expected) refuse_size(what, size, expected, because);
}

// Finite too.
void require_positive(const char* what, double value);

// Throws a std::bad_alloc that says how much is needed and free. Small sizes pass unchecked, since asking the
// system takes longer than they do.
void require_memory(const char* what, double bytes);

template <class T>
bool overlap(std::span<const T> first, std::span<const T> second) {
  return !first.empty() && !second.empty() && first.data() < second.data() + second.size() &&
         second.data() < first.data() + first.size();
}

// `what` is "spmv: x and y".
template <class T>
void require_apart(const char* what, std::span<const T> input, std::span<T> output) {
  if (overlap<T>(input, output)) refuse_overlap(what);
}

}  // namespace rafter::kernels
