// The values that depend on the hardware, apart from the algorithms that use them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/system.hpp"

namespace rafter::kernels {

inline constexpr size_t line_bytes = 64;

// Starting and joining a team takes a microsecond or two, in which a core gets this much from L2.
inline constexpr size_t least_parallel_bytes = 256 << 10;

// DRAM's latency times one core's bandwidth: 100 ns at 20 GB/s.
inline constexpr size_t prefetch_bytes = 2048;

// The address may lie beyond the array.
[[gnu::always_inline]] inline void prefetch_ahead(const void* place, size_t bytes = prefetch_bytes) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(place) + bytes));
}

// A core's prefetchers work stream by stream. On Zen 2, one stream gets two thirds of what six to eight get,
// and more than that get less again.
inline constexpr size_t stripes = 4;
inline constexpr size_t most_streams = 7;

// At least a line more, and such that arrays which follow each other begin in different cache sets.
template <class T>
constexpr size_t staggered_size(size_t size) {
  constexpr size_t page = 4096 / sizeof(T), line = line_bytes / sizeof(T);
  return size < page ? (size / line + 2) * line : (size + page - 1) / page * page + 19 * line;
}

// Rows whose sums are formed before any goes to y. They stay in L1, and a row's number among them is a byte.
inline constexpr size_t window_rows = 256;

// Each window of tiles reads through x, so taller ones read less. Their sums, 1 MiB in double, are updated in
// no order and must stay in L2 or L3.
inline constexpr size_t tile_rows = 1 << 17;

// A result that would leave the caches before its next use is better stored around them.
inline bool is_beyond_caches(size_t bytes, size_t threads) {
  return bytes > (cache_sizes().last_bytes + cache_sizes().second_bytes) *
                     std::min(threads, cache_sizes().last_instances);
}

}  // namespace rafter::kernels
