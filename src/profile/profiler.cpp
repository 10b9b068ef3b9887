#include "profile/profiler.hpp"

#include "base/process_table.hpp"
#include "profile/process/watched_run.hpp"
#include "profile/rows/sample_log.hpp"
#include "profile/single_run.hpp"
#include "profile/two_runs.hpp"

namespace rafter::profile {

void check_can_run(const RunOptions& options) {
  if (options.pid)
    return check_can_attach(*options.pid,
                            options.mode == RunMode::once || options.sampler == SamplerKind::ptrace);
  SignalWatch signals;
  ModuleSet modules;
  SampleLog log;
  // The child is never started, so it never becomes the program.
  WatchedRun trial(options.command, {}, signals);
  trial.sample(options.sampler, true, modules, log);
  if (options.mode == RunMode::exact && !isa::why_no_counts()) trial.tracer();
}

RunResult profile_program(const RunOptions& options, Progress& progress,
                          const std::function<void(Profile)>& on_timed) {
  if (options.mode == RunMode::exact) return profile_two_runs(options, progress, on_timed);
  RunOptions named = options;
  if (options.pid) named.command = command_of(*options.pid);
  return profile_single_run(named, progress, on_timed);
}

}  // namespace rafter::profile
