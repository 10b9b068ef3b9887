#pragma once

#include <deque>

#include "profile/binary/function.hpp"

namespace rafter::profile {

// One memory operand that a traced copy records. Its first record holds its number and an address.
struct TraceSite {
  enum class Shape : uint8_t {
    plain,
    masked,    // a second record has a bit for each active lane
    indexed,   // so it has here, and the vector of indices follows
    repeated,  // a second record holds the count
    mark,      // it touches nothing: its block has only untraced accesses
  };

  const Function* function = nullptr;
  int instruction = 0;
  Shape shape = Shape::plain;
  bool loads = false;
  bool stores = false;
  bool is_non_temporal = false;
  uint16_t bytes = 0;  // of the operand, or of a lane or a repetition
  uint8_t lanes = 0;
  uint8_t index_bytes = 0;
  uint8_t index_scale = 0;
  uint8_t records = 1;
  // Of its block's accesses to scalars on the stack and at fixed addresses, which are taken to hit L1.
  uint32_t untraced_bytes = 0;
};

using SiteId = uint32_t;
using TraceSites = std::deque<TraceSite>;

}  // namespace rafter::profile
