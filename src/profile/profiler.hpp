#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "schema/profile.hpp"

namespace rafter::profile {

// An earlier profile, whose functions the second run counts too.
struct Baseline {
  std::string path;
  Profile profile;
};

struct RunOptions {
  std::vector<std::string> command;
  std::optional<pid_t> pid;  // of a running process, in place of a command
  RunMode mode = RunMode::once;
  std::optional<SamplerKind> sampler;        // by default perf where it is allowed, else ptrace
  std::optional<std::string> reset_command;  // for the shell, between the two runs
  std::optional<Baseline> baseline;
  double delay_seconds = 0;
  std::optional<double> duration_seconds;
  bool simulates_caches = true;
  std::vector<CacheGeometry> caches;  // to simulate, L1 first; none: no traffic
  bool traces_fully = false;          // in the second run, and not in bursts
  bool is_rank = false;               // of a job whose other ranks have Rafters of their own
  std::optional<Limit> limit;
  // Asked many times a second. True ends the profiled stretch, as `duration_seconds` does.
  std::function<bool()> should_end;
  bool output_to_standard_error = false;
};

struct RunResult {
  Profile profile;  // without its machine and placements
  int exit_status = 0;
};

// Throws UserError, before anything has run, if the program is missing or the system forbids what is needed.
void check_can_run(const RunOptions& options);

// `on_timed` is given the profile so far whenever Rafter goes on to wait: before the second run, and at the
// end of a stretch.
RunResult profile_program(const RunOptions& options, Progress& progress,
                          const std::function<void(Profile)>& on_timed);

}  // namespace rafter::profile
