#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>

#include "base/file_descriptor.hpp"

namespace rafter::profile {

// The memory of a traced thread's process, its read-only code included. The thread must be stopped.
class ProcessMemory {
 public:
  explicit ProcessMemory(pid_t thread);

  // The part of the buffer that could be filled.
  std::span<uint8_t> read(uint64_t address, std::span<uint8_t> buffer) const;
  bool holds(uint64_t address, std::span<const uint8_t> bytes) const;
  bool write(uint64_t address, std::span<const uint8_t> bytes) const;

 private:
  pid_t thread_;
  FileDescriptor file_;
};

}  // namespace rafter::profile
