#include "profile/process/signal_watch.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <system_error>
#include "profile/process/guardian.hpp"

namespace rafter::profile {

sigset_t forwarded_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  return signals;
}

SignalWatch::SignalWatch() {
  // If Rafter was started with SIGCHLD ignored, children would vanish without a status.
  struct sigaction by_default{};
  sigaction(SIGCHLD, &by_default, &original_child_action_);

  sigset_t watched = forwarded_signals();
  sigaddset(&watched, SIGCHLD);
  sigaddset(&watched, abandoned_signal);
  pthread_sigmask(SIG_BLOCK, &watched, &original_mask_);
  signals_ = FileDescriptor(signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC));
  if (!signals_) throw std::system_error(errno, std::generic_category(), "signalfd");
}

SignalWatch::~SignalWatch() {
  forward_to(std::nullopt);
  restore_original_state();
}

void SignalWatch::wait(double seconds) const {
  double whole = 0;
  const double fraction = std::modf(std::max(seconds, 0.0), &whole);
  const timespec limit{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
  pollfd watched{.fd = signals_.get(), .events = POLLIN};
  ppoll(&watched, 1, &limit, nullptr);
}

void SignalWatch::forward_to(std::optional<pid_t> program) {
  signalfd_siginfo arrived{};
  while (read(signals_.get(), &arrived, sizeof arrived) == sizeof arrived) {
    const auto number = static_cast<int>(arrived.ssi_signo);
    if (number == SIGCHLD) continue;
    if (!interruption_ && number != SIGUSR1 && number != SIGUSR2) interruption_ = number;
    const bool from_keyboard = arrived.ssi_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
    if (program && !from_keyboard) kill(*program, number == abandoned_signal ? SIGKILL : number);
  }
}

void SignalWatch::restore_original_state() const {
  sigaction(SIGCHLD, &original_child_action_, nullptr);
  pthread_sigmask(SIG_SETMASK, &original_mask_, nullptr);
}

}  // namespace rafter::profile
