#include "profile/process/taken_signal.hpp"

#include <fmt/core.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

#include <bit>
#include <filesystem>

#include "profile/isa.hpp"
#include "profile/process/process_memory.hpp"

namespace rafter::profile {

int signal_taken_by_last_call(pid_t thread) {
  const auto call = isa::read_system_call(thread);
  if (!call || call->result <= 0) return 0;
  if (call->number == SYS_rt_sigtimedwait) return static_cast<int>(call->result);
  if (call->number != SYS_read || call->result % sizeof(signalfd_siginfo) != 0) return 0;
  std::error_code ignored;
  const auto file = fmt::format("/proc/{}/fd/{}", thread, call->arguments[0]);
  if (std::filesystem::read_symlink(file, ignored) != "anon_inode:[signalfd]") return 0;
  std::array<uint8_t, sizeof(int)> number{};
  ProcessMemory(thread).read(call->arguments[1] + offsetof(signalfd_siginfo, ssi_signo), number);
  return std::bit_cast<int>(number);
}

}  // namespace rafter::profile
