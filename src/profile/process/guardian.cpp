#include "profile/process/guardian.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "profile/process/child.hpp"
#include "profile/process/signal_watch.hpp"

namespace rafter::profile {
namespace {

pid_t users_process_group = 0;

void mask_terminal_writes(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTTOU);
  sigprocmask(how, &signals, nullptr);
}

void become_worker(pid_t guardian) {
  prctl(PR_SET_PDEATHSIG, abandoned_signal);
  if (getppid() != guardian) _exit(exit_status::signal_base + SIGKILL);
  // `killall -9 rafter` is to leave the one that tidies up.
  prctl(PR_SET_NAME, "profiler");
  users_process_group = getpgrp();
  setpgid(0, 0);
  // Or `stty tostop` would stop it for good at its first word.
  mask_terminal_writes(SIG_BLOCK);
}

int relay_signals_to(pid_t worker, const sigset_t& watched) {
  Exit exit;
  while (waitpid(worker, &exit.wait_status, WNOHANG) == 0) {
    if (const int number = sigwaitinfo(&watched, nullptr); number > 0 && number != SIGCHLD)
      kill(worker, number);
  }
  if (WIFSIGNALED(exit.wait_status) && WTERMSIG(exit.wait_status) == SIGKILL) {
    throw UserError(
        "Rafter's helper process was killed, so there is no report, and code that it had patched stays so",
        "end Rafter itself instead, which restores everything", exit.status());
  }
  return exit.status();
}

}  // namespace

int run_guarded(const std::function<int()>& job) {
  sigset_t watched = forwarded_signals(), original_mask;
  sigaddset(&watched, SIGCHLD);
  struct sigaction by_default{}, original_action{};
  sigaction(SIGCHLD, &by_default, &original_action);
  sigprocmask(SIG_BLOCK, &watched, &original_mask);

  const pid_t guardian = getpid(), worker = fork();
  if (worker < 0) {
    throw UserError(fmt::format("cannot start a process: {}", std::strerror(errno)),
                    "check `ulimit -u` and free memory");
  }
  if (worker > 0) return relay_signals_to(worker, watched);
  sigaction(SIGCHLD, &original_action, nullptr);
  sigprocmask(SIG_SETMASK, &original_mask, nullptr);
  become_worker(guardian);
  return job();
}

void rejoin_users_job() {
  if (users_process_group == 0) return;
  setpgid(0, users_process_group);
  mask_terminal_writes(SIG_UNBLOCK);
}

}  // namespace rafter::profile
