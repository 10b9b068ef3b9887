#include "profile/process/signal_relay.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "base/process_table.hpp"
#include "base/timing.hpp"
#include "profile/process/guardian.hpp"

namespace rafter::profile {
namespace {

// A signal to the whole process group reaches the program by itself, which the tracer sees within this time.
constexpr double twin_seconds = 0.03;

bool is_stop_signal(int number) { return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU; }

// Returns when Rafter is continued.
void stop_by(int number) {
  sigset_t stop, before;
  sigemptyset(&stop);
  sigaddset(&stop, number);
  raise(number);
  pthread_sigmask(SIG_UNBLOCK, &stop, &before);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace

double SignalRelay::tick(const Tracer* tracer) {
  const double now = now_seconds();
  for (const auto [number, is_from_terminal] : signals_.take()) {
    if (is_stop_signal(number) || number == SIGCONT) {
      stop_signal_ = number == SIGCONT ? 0 : number;
      stop_seconds_ = now;
    }
    if (!is_from_terminal) held_.emplace(now, number);
  }
  while (!held_.empty() && (!tracer || now - held_.begin()->first >= twin_seconds)) {
    const auto oldest = held_.extract(held_.begin());
    pass_on(oldest.mapped(), oldest.key(), tracer);
  }

  // A program may ignore Ctrl-Z, or tidy up first.
  constexpr double patience_seconds = 5;
  if (now - stop_seconds_ > patience_seconds) stop_signal_ = 0;
  if (stop_signal_ != 0 && held_.empty() && has_program_stopped(tracer))
    stop_by(std::exchange(stop_signal_, 0));
  constexpr double soon_seconds = 0.005;
  return held_.empty() && stop_signal_ == 0 ? patience_seconds : soon_seconds;
}

void SignalRelay::pass_on(int number, double arrival_seconds, const Tracer* tracer) {
  if (number == SIGCONT && !has_program_stopped(tracer)) return;
  const auto twin = delivered_.extract(number);
  if (twin && twin.mapped() > arrival_seconds - 4 * twin_seconds) return;
  passed_on_.insert(number);
  kill(program_, number == abandoned_signal ? SIGKILL : number);
}

bool SignalRelay::has_program_stopped(const Tracer* tracer) const {
  if (!tracer) return TaskStat(program_).state() == 'T';
  // A traced process stops only with Rafter's help, so give the program's children a moment too.
  constexpr double children_seconds = 0.1;
  const bool waits_for_children = stop_signal_ != 0 && now_seconds() - stop_seconds_ < children_seconds;
  return std::ranges::all_of(tracer->threads(), [&](const auto& thread) {
    const Tracer::Thread& state = thread.second;
    return state.is_suspended || state.is_in_kernel || (state.process != program_ && !waits_for_children);
  });
}

bool SignalRelay::on_signal(pid_t thread, const siginfo_t& signal) {
  if (signal.si_code == SI_USER && signal.si_pid == getpid()) passed_on_.extract(signal.si_signo);
  const bool is_sent = (signal.si_code == SI_USER && signal.si_pid != getpid()) || signal.si_signo == SIGHUP;
  if (is_sent && syscall(SYS_tgkill, program_, thread, 0) == 0) delivered_[signal.si_signo] = now_seconds();
  return false;
}

// The call need not have asked who sent it.
void SignalRelay::on_signal_taken(pid_t thread, int number) {
  if (syscall(SYS_tgkill, program_, thread, 0) == 0 && !passed_on_.extract(number))
    delivered_[number] = now_seconds();
}

}  // namespace rafter::profile
