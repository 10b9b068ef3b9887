#pragma once

#include <csignal>
#include <functional>

namespace rafter::profile {

// Runs `job` in a worker process that is outside the user's job, and gives its result as an exit status.
// This process only passes signals on. If it is killed, even with its whole process group, the worker gets
// `abandoned_signal` and still has time to restore a process or to save a rank's data. Both processes return
// from the call, or the worker throws what the job threw: the caller must then do no more than exit.
int run_guarded(const std::function<int()>& job);

// Nothing else sends this one, and it ends a worker that is not yet watching for it.
inline constexpr int abandoned_signal = SIGSTKFLT;

// For a child between fork and exec: puts it back in the user's job. Does nothing outside a worker.
void rejoin_users_job();

}  // namespace rafter::profile
