#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schema/traffic.hpp"

namespace rafter {

// Where the lines that a stream fetches from one level were last used.
struct Reuse {
  Level level = Level::dram;
  double share = 0;                    // of its fetches from there: those whose earlier use the trace shows
  uint64_t distance_bytes = 0;         // the other data that passed in between, typically
  std::optional<std::string> loop_id;  // of the row that mostly used them last, if that is listed
  bool is_own = false;                 // it was the same stream
  bool was_store = false;

  bool operator==(const Reuse&) const = default;
};

// The traced accesses of one machine loop that move through an array together, however far it is unrolled.
struct Stream {
  std::optional<int> line;
  uint64_t loop_address = 0;  // of the machine loop, or of the function outside any
  bool loads = false;
  bool stores = false;
  bool is_non_temporal = false;
  bool is_indexed = false;  // a gather or a scatter
  int access_bytes = 0;     // of one instruction, or of one lane where it is indexed
  uint64_t accesses = 0;    // in the whole run

  std::optional<int64_t> stride_bytes;  // between its accesses; empty if they follow no step
  uint64_t run_accesses = 0;            // how many it makes, on average, before it breaks that step
  uint64_t first_address = 0;           // this and the next bound what it was seen to touch
  uint64_t last_address = 0;
  // Streams of one machine loop with the same number keep a fixed distance, and have overlapping bounds.
  int array = 0;
  int64_t offset_bytes = 0;  // from the lowest stream of its array

  // Shares of its accesses.
  double split_share = 0;           // they straddle two cache lines
  double conflict_share = 0;        // they miss a cache that would hold the line if it had no sets
  double falsely_shared_share = 0;  // they store to a line whose other bytes another thread stores to

  Traffic traffic;
  std::optional<Reuse> reuse;  // at the outermost level that serves much of it

  bool operator==(const Stream&) const = default;
};

}  // namespace rafter
