#pragma once

#include <array>
#include <cstdint>
#include <ctime>

#include "profile/traffic/trace_site.hpp"

namespace rafter::profile {

// One thread's records, in memory that it shares with Rafter. It fills them downward, and at its next check
// below `floor` it sleeps until Rafter has read them.
struct alignas(4096) TraceArea {
  // The third byte of `left` is then 0, which can be tested without touching the flags.
  static constexpr uint32_t floor = 1 << 16;
  static constexpr uint32_t top = 2 << 16;

  std::array<uint64_t, top> addresses;
  std::array<SiteId, top> sites;
  uint32_t left;
  alignas(64) uint32_t is_tracing;
  uint32_t is_full;  // a futex
  uint64_t address_of_is_full;
  timespec patience;  // after which the thread takes Rafter for dead, and stops tracing
};

// Rafter's side of it.
class TraceBuffer {
 public:
  explicit TraceBuffer(TraceArea& area) : area_(area) {}

  void place_at(uint64_t address_in_program);
  // The thread must be stopped.
  void open();
  // The thread goes back to untraced code within a bufferful. Each further call hurries it.
  void close();
  bool is_open() const;

  const TraceArea& area() const { return area_; }
  // The records that are unread are those from `unread_end` - 1 down to what this gives.
  uint32_t unread_begin();
  uint32_t unread_end = TraceArea::top;
  // Lets a thread go on that waits, if all of its records have been read.
  void release();

 private:
  void wake();

  TraceArea& area_;
  bool was_full_ = false;
};

}  // namespace rafter::profile
