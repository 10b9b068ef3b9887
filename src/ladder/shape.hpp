#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rafter::ladder {

// The extents of a grid or matrix.
struct Shape {
  std::vector<uint64_t> extents;

  uint64_t operator[](size_t axis) const { return extents[axis]; }

  uint64_t size() const {
    uint64_t product = 1;
    for (const uint64_t extent : extents) product *= extent;
    return product;
  }

  // "8191 x 8193"
  std::string name() const {
    std::string text;
    for (const uint64_t extent : extents) text += (text.empty() ? "" : " x ") + std::to_string(extent);
    return text;
  }
};

// For a shape that the user leaves open.
struct DefaultShape {
  uint64_t most_by_default = UINT64_MAX;  // elements
  uint64_t edge_step = 1;
};

}  // namespace rafter::ladder
