// What a kernel's cost model needs to know of the caches.
#pragma once

#include "ladder/cost.hpp"

namespace rafter::ladder {

struct Cache {
  Level level = Level::l1;
  Level behind = Level::l2;  // serves its misses
  double bytes = 0;

  // Whether it keeps the lines of that many elements, which lie that far apart.
  bool holds_column(size_t elements, size_t stride_bytes) const;
};

// L1 first.
std::vector<Cache> caches_in(std::span<const CacheGeometry> geometry);
std::vector<Cache> caches_in(const Machine& machine);

// Those bytes come again from behind each cache that breaks the layer condition for that many layers.
Cost layer_rereads(std::span<const Cache> caches, size_t layer_bytes, int layers, double bytes);

}  // namespace rafter::ladder
