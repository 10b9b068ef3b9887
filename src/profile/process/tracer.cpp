#include "profile/process/tracer.hpp"

#include <fmt/core.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/files.hpp"
#include "profile/isa.hpp"

namespace rafter::profile {
namespace {

constexpr int system_call_stop = SIGTRAP | 0x80;
constexpr int interrupt_stop = PTRACE_EVENT_STOP << 8 | SIGTRAP;

int event_of(int status) { return WIFSTOPPED(status) ? status >> 16 : 0; }

pid_t event_message(pid_t thread) {
  unsigned long message = 0;
  if (ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &message) != 0) throw ThreadGone();
  return static_cast<pid_t>(message);
}

[[noreturn]] void explain_refusal(int error) {
  const std::string scope = try_read_file("/proc/sys/kernel/yama/ptrace_scope").value_or("0");
  throw UserError(
      fmt::format("ptrace is forbidden here ({})", std::strerror(error)),
      fmt::format("{}, or use --time-only, which needs only perf events",
                  scope >= "2" ? "have kernel.yama.ptrace_scope set to 1"
                               : "allow it (Docker: --cap-add SYS_PTRACE) and leave any debugger"));
}

}  // namespace

Tracer::Tracer(pid_t root) : root_(root) {
  constexpr long options = PTRACE_O_EXITKILL | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
                           PTRACE_O_TRACEVFORK | PTRACE_O_TRACEVFORKDONE | PTRACE_O_TRACEEXEC |
                           PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD;
  if (ptrace(PTRACE_SEIZE, root, nullptr, options) != 0) explain_refusal(errno);
  threads_[root] = {root};
}

Tracer::~Tracer() {
  observers_.clear();
  kill_all();
}

std::optional<Exit> Tracer::handle_events() {
  while (collect(WNOHANG)) continue;
  while (!events_.empty()) {
    const Event event = events_.front();
    events_.pop_front();
    handle(event);
  }
  return root_exit_;
}

bool Tracer::collect(int options) {
  Event event;
  do {
    event.thread = wait4(-1, &event.exit.wait_status, __WALL | options, &event.exit.usage);
  } while (event.thread < 0 && errno == EINTR);
  if (event.thread <= 0) return false;

  const int status = event.exit.wait_status;
  if (const auto known = threads_.find(event.thread); known != threads_.end()) {
    Thread& state = known->second;
    state.is_stopped = WIFSTOPPED(status) && event_of(status) != PTRACE_EVENT_EXIT;
    state.can_make_calls = event_of(status) == PTRACE_EVENT_STOP;
    state.is_in_kernel = !state.is_stopped;
    if (event_of(status) == PTRACE_EVENT_STOP) state.is_suspended = WSTOPSIG(status) != SIGTRAP;
  }
  // At once, since an exec or another thread's exit may be waiting for this one to go.
  if (event_of(status) == PTRACE_EVENT_EXIT) {
    ptrace(PTRACE_CONT, event.thread, nullptr, 0);
  } else {
    events_.push_back(event);
  }
  return true;
}

void Tracer::handle(const Event& event) {
  const int status = event.exit.wait_status;
  for (TraceObserver* observer : observers_) observer->before_each_event();
  if (!WIFSTOPPED(status)) {
    if (event.thread == root_) root_exit_ = event.exit;
    forget(event.thread);
  } else if (!threads_.contains(event.thread)) {
    unclaimed_[event.thread] = event;
  } else {
    try {
      resume(event.thread, handle_stop(event.thread, status));
    } catch (const ThreadGone&) {
      resume(event.thread, 0);  // it may have been another thread that died
    }
  }
}

// Gives the signal to deliver.
int Tracer::handle_stop(pid_t thread, int status) {
  Thread& state = threads_.at(thread);
  const bool was_interrupted = std::exchange(state.is_interrupted, false);
  switch (event_of(status)) {
    case PTRACE_EVENT_CLONE:
    case PTRACE_EVENT_FORK:
      handle_child(thread, false);
      return 0;
    case PTRACE_EVENT_VFORK:
      handle_child(thread, true);
      return 0;
    case PTRACE_EVENT_EXEC:
      handle_exec(thread);
      return 0;
    case PTRACE_EVENT_VFORK_DONE:
      return 0;
    case PTRACE_EVENT_STOP:
      if (unborn_.erase(thread) != 0) {
        for (TraceObserver* observer : observers_) observer->on_birth(thread);
      } else if (!state.is_suspended) {
        isa::restart_interrupted_call(thread);
        for (size_t i = 0; was_interrupted && i < observers_.size(); ++i) observers_[i]->on_interrupt(thread);
      }
      return 0;
    default:
      break;
  }
  siginfo_t signal{};
  if (ptrace(PTRACE_GETSIGINFO, thread, nullptr, &signal) != 0) throw ThreadGone();
  // A traced thread is woken even by signals that it ignores.
  isa::restart_interrupted_call(thread);
  const bool is_ours =
      std::ranges::any_of(observers_, [&](auto* observer) { return observer->on_signal(thread, signal); });
  return is_ours ? 0 : WSTOPSIG(status);
}

void Tracer::handle_child(pid_t parent, bool is_vfork) {
  const pid_t child = event_message(parent);
  const pid_t process = threads_.at(parent).process;
  threads_.at(parent).is_in_kernel = is_vfork;
  const bool is_thread = syscall(SYS_tgkill, process, child, 0) == 0;
  auto first_stop = unclaimed_.extract(child);
  // One that was killed at birth has already been waited for.
  siginfo_t ignored{};
  if (!first_stop && waitid(P_PID, child, &ignored, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) != 0)
    return;
  const bool has_stopped = first_stop || std::ranges::count(events_, child, &Event::thread) != 0;
  threads_[child] = {.process = is_thread ? process : child, .is_stopped = has_stopped};
  unborn_.insert(child);
  for (TraceObserver* observer : observers_) observer->on_clone(parent, child, is_thread || is_vfork);
  if (first_stop) events_.push_front(first_stop.mapped());
}

void Tracer::handle_exec(pid_t thread) {
  // Whichever thread called exec now goes by the leader's number.
  std::vector<pid_t> others;
  for (const auto& [other, state] : threads_) {
    if (state.process == thread && other != thread) others.push_back(other);
  }
  for (const pid_t other : others) forget(other);
  stop_before_user_code(thread);
  for (TraceObserver* observer : observers_) observer->on_exec(thread);
}

void Tracer::forget(pid_t thread) {
  unborn_.erase(thread);
  unclaimed_.erase(thread);
  if (threads_.erase(thread) == 0) return;
  for (TraceObserver* observer : observers_) observer->on_exit(thread);
}

void Tracer::resume(pid_t thread, int signal) {
  Thread& state = threads_.at(thread);
  // A later stop that is already queued is the one to resume from.
  if (std::ranges::count(events_, thread, &Event::thread) != 0) return;
  state.is_stopped = false;
  if (is_detaching_) {
    if (ptrace(PTRACE_DETACH, thread, nullptr, signal) == 0) forget(thread);
  } else {
    ptrace(state.is_suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, nullptr, signal);
  }
}

void Tracer::interrupt(pid_t thread) {
  Thread& state = threads_.at(thread);
  if (state.is_stopped || state.is_interrupted) return;
  state.is_interrupted = ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr) == 0;
}

void Tracer::hold(const std::vector<pid_t>& threads) {
  const auto may_run = [&](pid_t thread) {
    const auto known = threads_.find(thread);
    return known != threads_.end() && !known->second.is_stopped && !known->second.is_in_kernel;
  };
  const auto has_execed = [&](const Event& event) {
    return event_of(event.exit.wait_status) == PTRACE_EVENT_EXEC &&
           std::ranges::count(threads, event.thread) != 0;
  };
  for (const pid_t thread : threads) {
    if (may_run(thread)) ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  }
  for (;;) {
    if (std::ranges::any_of(events_, has_execed)) throw ThreadGone();
    if (std::ranges::none_of(threads, may_run)) return;
    if (!collect(0)) throw ThreadGone();
  }
}

void Tracer::run_one_system_call(pid_t thread) {
  uint64_t mask = 0, everything = ~uint64_t{0};
  if (ptrace(PTRACE_GETSIGMASK, thread, sizeof mask, &mask) != 0) throw ThreadGone();
  ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &everything);
  run_until(thread, PTRACE_SYSCALL, system_call_stop);
  run_until(thread, PTRACE_SYSCALL, system_call_stop);
  // Only from a stop like this does the kernel restart a call that the thread itself was in.
  stop_before_user_code(thread);
  ptrace(PTRACE_SETSIGMASK, thread, sizeof mask, &mask);
}

void Tracer::stop_before_user_code(pid_t thread) {
  ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
  run_until(thread, PTRACE_CONT, interrupt_stop);
}

void Tracer::run_until(pid_t thread, int request, int event_and_signal) {
  Thread& state = threads_.at(thread);
  for (int signal = 0;;) {
    if (ptrace(static_cast<__ptrace_request>(request), thread, nullptr, signal) != 0) throw ThreadGone();
    state.is_stopped = state.is_in_kernel = false;
    // For any thread, since a leader's death is reported only after that of all the others.
    while (!state.is_stopped && !state.is_in_kernel && collect(0)) continue;
    if (!state.is_stopped || event_of(events_.back().exit.wait_status) == PTRACE_EVENT_EXEC)
      throw ThreadGone();
    const int status = events_.back().exit.wait_status;
    events_.pop_back();
    // A stop for job control serves as well as an interrupt, and `resume` will honour it.
    const bool is_event_stop = event_of(status) == PTRACE_EVENT_STOP;
    if (status >> 8 == event_and_signal || (is_event_stop && event_and_signal == interrupt_stop)) return;
    signal = is_event_stop ? 0 : WSTOPSIG(status);
  }
}

void Tracer::detach_all() {
  is_detaching_ = true;
  const auto is_waited_for = [](const auto& item) { return !item.second.is_in_kernel; };
  for (handle_events(); std::ranges::any_of(threads_, is_waited_for); handle_events()) {
    for (const auto& [thread, state] : threads_) interrupt(thread);
    if (!collect(0)) break;
  }
  threads_.clear();
}

void Tracer::kill_all() {
  while (!threads_.empty() || !unclaimed_.empty()) {
    for (const auto& [thread, state] : threads_) kill(state.process, SIGKILL);
    for (const auto& [thread, first_stop] : unclaimed_) kill(thread, SIGKILL);
    if (events_.empty() && !collect(0)) break;
    handle_events();
  }
}

}  // namespace rafter::profile
