#pragma once

#include "kernels/core/tuning.hpp"
#include "rafter/array.hpp"

namespace rafter::kernels {

// A sequence of equal units that is dealt out over several stretches of memory. Read in order, it makes
// several streams, for which a core's prefetchers keep more lines in flight than for one.
template <class T>
struct Stripes {
  T* first;
  size_t stripe_size;

  T* unit(size_t index, size_t unit_size) const {
    return first + index % stripes * stripe_size + index / stripes * unit_size;
  }
};

// Its pages are placed by who writes them. A line may be read beyond any unit.
template <class T>
class StripedArray {
 public:
  StripedArray(size_t units, size_t unit_size)
      : stripe_size_(staggered_size<T>((units / stripes + 1) * unit_size)),
        values_(Array<T>::unplaced(stripes * stripe_size_)) {}

  Stripes<T> view() { return {values_.data(), stripe_size_}; }
  Stripes<const T> view() const { return {values_.data(), stripe_size_}; }

 private:
  size_t stripe_size_;
  Array<T> values_;
};

}  // namespace rafter::kernels
