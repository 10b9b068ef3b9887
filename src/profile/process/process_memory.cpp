#include "profile/process/process_memory.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ptrace.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <vector>

namespace rafter::profile {

ProcessMemory::ProcessMemory(pid_t thread)
    : thread_(thread), file_(open(fmt::format("/proc/{}/mem", thread).c_str(), O_RDWR | O_CLOEXEC)) {}

std::span<uint8_t> ProcessMemory::read(uint64_t address, std::span<uint8_t> buffer) const {
  return buffer.first(
      std::max<ssize_t>(pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(address)), 0));
}

bool ProcessMemory::holds(uint64_t address, std::span<const uint8_t> bytes) const {
  std::vector<uint8_t> buffer(bytes.size());
  return std::ranges::equal(read(address, buffer), bytes);
}

bool ProcessMemory::write(uint64_t address, std::span<const uint8_t> bytes) const {
  if (pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(address)) == std::ssize(bytes))
    return true;

  // Hardened kernels let only ptrace write to code, a word at a time.
  using Word = std::array<uint8_t, sizeof(long)>;
  for (uint64_t at = address & ~(sizeof(long) - 1); at < address + bytes.size(); at += sizeof(long)) {
    errno = 0;
    auto word = std::bit_cast<Word>(ptrace(PTRACE_PEEKDATA, thread_, at, nullptr));
    for (size_t i = 0; i < word.size(); ++i) {
      if (at + i - address < bytes.size()) word[i] = bytes[at + i - address];
    }
    if (errno != 0 || ptrace(PTRACE_POKEDATA, thread_, at, std::bit_cast<long>(word)) != 0) return false;
  }
  return true;
}

}  // namespace rafter::profile
