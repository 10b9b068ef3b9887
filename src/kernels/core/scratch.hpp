#pragma once

#include <cstddef>

#include "rafter/array.hpp"

namespace rafter::kernels {

// The calling thread's buffer, for blocks that are sized to its caches. It is kept from call to call, since
// fresh pages would cost a small problem more than its arithmetic. Valid until that thread asks again.
template <class T>
T* thread_scratch(size_t size) {
  thread_local Array<T> buffer;
  if (buffer.size() < size) buffer = Array<T>::unplaced(size);
  return buffer.data();
}

}  // namespace rafter::kernels
