#include "profile/traffic/trace_buffer.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <utility>

namespace rafter::profile {

void TraceBuffer::place_at(uint64_t address_in_program) {
  area_.address_of_is_full = address_in_program + offsetof(TraceArea, is_full);
  area_.patience = {.tv_sec = 5};
  close();
}

void TraceBuffer::open() {
  area_.left = unread_end = TraceArea::top;
  std::atomic_ref(area_.is_tracing) = 1;
  wake();
}

void TraceBuffer::close() {
  std::atomic_ref(area_.is_tracing) = 0;
  std::atomic_ref(area_.left) = TraceArea::floor - 1;
  unread_end = 0;
  wake();
}

bool TraceBuffer::is_open() const { return std::atomic_ref(area_.is_tracing) != 0; }

uint32_t TraceBuffer::unread_begin() {
  was_full_ = std::atomic_ref(area_.is_full) != 0;
  // A signal handler's records may be written over again, and the program could write anything here.
  return std::min<uint32_t>(std::atomic_ref(area_.left), unread_end);
}

void TraceBuffer::release() {
  if (!std::exchange(was_full_, false) || !is_open()) return;
  std::atomic_ref(area_.left) = unread_end = TraceArea::top;
  wake();
}

void TraceBuffer::wake() {
  if (std::atomic_ref(area_.is_full).exchange(0) != 0)
    syscall(SYS_futex, &area_.is_full, FUTEX_WAKE, INT32_MAX);
}

}  // namespace rafter::profile
