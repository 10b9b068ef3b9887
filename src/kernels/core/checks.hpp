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

// `what` is "spmv: x and y".
template <class T>
void require_apart(const char* what, std::span<const T> input, std::span<T> output) {
  if (!input.empty() && !output.empty() && input.data() < output.data() + output.size() &&
      output.data() < input.data() + input.size())
    refuse_overlap(what);
}

}  // namespace rafter::kernels
