#pragma once

namespace rafter::model {

// A stencil fetches each layer (a row in 2D, a plane in 3D) once only if all that it spans stay in cache.
// Half of the cache is taken to be theirs; the array that is written and imperfect replacement take the rest.
constexpr double largest_layer_bytes(double cache_bytes, int layers) { return cache_bytes / 2 / layers; }

}  // namespace rafter::model
