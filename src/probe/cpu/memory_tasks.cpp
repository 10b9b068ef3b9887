#include "probe/cpu/memory_tasks.hpp"

#include <algorithm>

namespace rafter::probe {
namespace {

// Long enough that reading the time between steps costs a thousandth, and that prefetchers get up to speed.
constexpr size_t step_bytes = 1536 * kibibyte;
constexpr size_t page_elements = 4096 / sizeof(double);

// The arrays start at the same place in a page. A load that shared the low 12 bits of its address with a
// recent store would have to wait for that store.
Arrays lay_out(const StreamKernel& kernel, const MemoryKernels& kernels, double* first, size_t bytes) {
  const size_t share = bytes / sizeof(double) / kernel.arrays;
  const size_t block = kernels.block_elements;
  const size_t length = std::max(block, share / block * block);
  return {first, (length + page_elements - 1) / page_elements * page_elements, length};
}

double core_bytes_per_pass(const StreamKernel& kernel, const Arrays& arrays) {
  return static_cast<double>((kernel.loads + kernel.stores) * arrays.length * sizeof(double));
}

}  // namespace

Task resident_task(const StreamKernel& kernel, const MemoryKernels& kernels, const Buffer& buffer,
                   size_t bytes) {
  const Arrays arrays = lay_out(kernel, kernels, buffer.data(), bytes);
  const size_t passes = std::max<size_t>(1, 2 * step_bytes / bytes);
  const double pass_bytes = core_bytes_per_pass(kernel, arrays);
  // A last level that resists thrashing takes a line in only when it has seen it more than once.
  constexpr int warm_up_passes = 3;
  return {[=] {
            kernel.run(arrays, passes);
            return static_cast<double>(passes) * pass_bytes;
          },
          warm_up_passes * pass_bytes};
}

Task streaming_task(const StreamKernel& kernel, const MemoryKernels& kernels, LongBuffer& source,
                    size_t cached_bytes) {
  const Arrays layout = lay_out(kernel, kernels, nullptr, step_bytes);
  const double pass_bytes = core_bytes_per_pass(kernel, layout);
  return {[=, &source] {
            if (source.next_byte + step_bytes > source.buffer.bytes()) source.next_byte = 0;
            Arrays arrays = layout;
            // NOLINTNEXTLINE(bugprone-sizeof-expression): bytes are divided by it
            arrays.first = source.buffer.data() + source.next_byte / sizeof(double);
            source.next_byte += step_bytes;
            kernel.run(arrays, 1);
            return pass_bytes;
          },
          pass_bytes * static_cast<double>(cached_bytes) / step_bytes};
}

Task scattered_task(const MemoryKernels& kernels, const Buffer& buffer, size_t bytes, size_t line_bytes,
                    size_t warm_up_bytes) {
  const ScatteredLines lines{buffer.data(), bytes / line_bytes, line_bytes / sizeof(double)};
  const size_t visits = std::min<size_t>(lines.count, 8192);
  return {[=, load = kernels.load_scattered, next = size_t{0}]() mutable {
            load(lines, next, next + visits);
            next = (next + visits) % lines.count;
            return static_cast<double>(visits * line_bytes);
          },
          static_cast<double>(warm_up_bytes)};
}

}  // namespace rafter::probe
