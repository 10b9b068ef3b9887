#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/file_descriptor.hpp"

namespace rafter::profile {

// A perf event on one CPU, and the buffer that the kernel writes its records to.
class PerfRing {
 public:
  // Null, with errno set, on failure. Makes do with a smaller buffer where locked memory is short.
  static std::unique_ptr<PerfRing> open(perf_event_attr attributes, pid_t process, int cpu,
                                        size_t most_bytes);
  PerfRing(const PerfRing&) = delete;
  PerfRing& operator=(const PerfRing&) = delete;
  ~PerfRing();

  // Has a further event on the same CPU write here too. False, with errno set, on failure.
  bool add_event(perf_event_attr attributes, pid_t thread, int cpu);

  size_t bytes() const { return data_.size(); }

  // The oldest record, header included; empty if there is none. Valid until `pop`.
  std::span<const uint8_t> front();
  void pop();

 private:
  PerfRing(FileDescriptor event, void* mapping, size_t data_bytes);

  FileDescriptor event_;
  std::vector<FileDescriptor> further_events_;
  perf_event_mmap_page* control_;
  std::span<const uint8_t> data_;
  std::span<const uint8_t> front_;
  std::vector<uint8_t> unwrapped_;
};

}  // namespace rafter::profile
