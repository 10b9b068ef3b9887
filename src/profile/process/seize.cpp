#include "profile/process/seize.hpp"

#include <fmt/core.h>
#include <sys/ptrace.h>

#include <cstring>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/process_table.hpp"

namespace rafter::profile {
namespace {

[[noreturn]] void explain_refusal(int error, bool is_own_child) {
  const std::string scope = try_read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("0");
  if (!is_own_child && scope.starts_with('1')) {
    throw UserError("this system lets a process be traced by its ancestors only",
                    "have kernel.yama.ptrace_scope set to 0, or use --time-only, or start the program with "
                    "'rafter run --delay'");
  }
  throw UserError(
      fmt::format("ptrace is forbidden here ({})", std::strerror(error)),
      fmt::format("{}, or use --time-only, which needs only perf events",
                  scope >= "2" ? "have kernel.yama.ptrace_scope set to 1"
                               : "allow it (Docker: --cap-add SYS_PTRACE) and leave any debugger"));
}

}  // namespace

std::set<pid_t> seize_threads(pid_t process, bool is_own_child) {
  const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                       PTRACE_O_TRACEVFORKDONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT |
                       PTRACE_O_TRACESYSGOOD | (is_own_child ? PTRACE_O_EXITKILL : 0);
  std::set<pid_t> seized;
  int error = ESRCH;
  // Until no thread is new. One that a seized thread has started is refused, and comes as an event.
  for (bool has_seized = true; std::exchange(has_seized, false);) {
    for (const pid_t thread : threads_of(process)) {
      if (seized.contains(thread)) continue;
      if (ptrace(PTRACE_SEIZE, thread, nullptr, options) == 0) {
        seized.insert(thread);
        has_seized = true;
      } else {
        error = errno;
      }
    }
  }
  if (!seized.empty()) return seized;
  if (!is_own_child) check_can_attach(process, true);
  explain_refusal(error, is_own_child);
}

}  // namespace rafter::profile
