#include "profile/process/call_keeper.hpp"

#include <sys/syscall.h>

#include <cerrno>

#include "base/process_table.hpp"
#include "profile/process/cut_transfer.hpp"

namespace rafter::profile {
namespace {

constexpr int watched_calls = 16;

// Results that never reach a program: the kernel starts the call again.
constexpr int64_t restart_by_handlers_flag = -512;
constexpr int64_t restart_always = -513;
constexpr int64_t restart_unless_handled = -514;

}  // namespace

bool CallKeeper::on_call_stop(pid_t thread) {
  is_in_call_ = !is_in_call_;
  auto call = isa::read_system_call(thread);
  if (!call) return false;
  if (is_in_call_) {
    stack_pointer_ = call->stack_pointer;
    may_fork_ = call->may_fork;
    calls_to_watch_ = std::max(calls_to_watch_ - 1, 0);
    return false;
  }
  const int64_t result = call->result;
  if (!cut_) return result == -EINTR || rest_of_transfer(thread, *call);
  cut_->result += std::max<int64_t>(result, 0);
  isa::write_system_call(thread, *std::exchange(cut_, std::nullopt));
  return result > 0 || result == -EINTR || result == restart_by_handlers_flag;
}

void CallKeeper::on_stop(pid_t thread) {
  is_in_call_ = false;
  if (cut_) isa::write_system_call(thread, *std::exchange(cut_, std::nullopt));
}

void CallKeeper::before_resuming(pid_t thread, int signal, bool is_leaving) {
  auto call = isa::read_system_call(thread);
  if (!call) return;
  // Most calls that the kernel restarts keep their deadline, but a terminal's read does not.
  if (call->result == restart_by_handlers_flag && call->number != SYS_futex) calls_to_watch_ = watched_calls;
  if (call->result == -EINTR) {
    call->result = restart_unless_handled;
    isa::write_system_call(thread, *call);
    calls_to_watch_ = watched_calls;
  }
  // A traced thread is woken even by signals that it ignores. One that it handles cuts a transfer anyway.
  auto rest = is_leaving ? std::nullopt : rest_of_transfer(thread, *call);
  if (!rest || (signal != 0 && has_handler_for(thread, signal))) return;
  rest->pc = call->pc;
  rest->result = restart_always;
  isa::write_system_call(thread, *rest);
  cut_ = call;
  calls_to_watch_ = watched_calls;
}

void CallKeeper::renew_watch() {
  if (is_watched()) calls_to_watch_ = watched_calls;
}

}  // namespace rafter::profile
