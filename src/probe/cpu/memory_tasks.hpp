#pragma once

#include <cstddef>

#include "probe/cpu/buffer.hpp"
#include "probe/cpu/memory_kernels.hpp"
#include "probe/cpu/sampling.hpp"

// Tasks that run a kernel on a buffer, which must outlive them. Their work is in core bytes.
namespace rafter::probe {

// Passes again and again over the first `bytes` of the buffer, which stay in a cache.
Task resident_task(const StreamKernel& kernel, const MemoryKernels& kernels, const Buffer& buffer,
                   size_t bytes);

// A buffer that is too long to cross in one sample. Each task goes on from where the last one stopped, so no
// line is used again before all others have been.
struct LongBuffer {
  Buffer buffer;
  size_t next_byte = 0;
};

// The warm-up fills caches of `cached_bytes`, so that as many dirty lines leave them during a sample as
// enter.
Task streaming_task(const StreamKernel& kernel, const MemoryKernels& kernels, LongBuffer& source,
                    size_t cached_bytes);

// Loads the first `bytes` of the buffer, a power of two, in an order that no prefetcher follows.
Task scattered_task(const MemoryKernels& kernels, const Buffer& buffer, size_t bytes, size_t line_bytes,
                    size_t warm_up_bytes);

}  // namespace rafter::probe
