// Races show only now and then, so the programs that trip profilers up are profiled many times.
#include <atomic>
#include <future>
#include <iostream>

#include "base/files.hpp"
#include "frame/benchmark.hpp"
#include "support/awkward_programs.hpp"
#include "support/profiling.hpp"
#include "support/scratch_folder.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr int awkward_profiles = 1000;

// What the program recorded, or how it failed.
std::string result_of(const support::Command& command) {
  const support::ScratchFolder folder;
  try {
    constexpr double hang_seconds = 30;
    const support::Outcome outcome =
        support::Process(support::operator+({"env", "RESULTS=" + folder / "results"}, command))
            .wait(hang_seconds);
    if (outcome.status != 0) return "status " + std::to_string(outcome.status) + ": " + outcome.errors;
  } catch (const std::exception& error) {
    return error.what();
  }
  return try_read_file(folder / "results").value_or("no result");
}

void profile_awkward_programs(const Record& record) {
  std::vector<std::pair<Workload, std::string>> programs;
  for (const auto& [name, iterations, options] : support::awkward_programs()) {
    if (support::why_unavailable(name)) continue;
    const support::Command command = support::program_command(name, iterations, options);
    programs.emplace_back(Workload{name, command}, result_of(command));
  }
  std::atomic<int> next = 0, sound = 0;
  const auto work = [&] {
    for (int turn = 0; (turn = next++) < awkward_profiles;) {
      const auto& [workload, expected] = programs[turn % programs.size()];
      const bool is_by_ptrace = turn / programs.size() % 4 == 3;
      const std::string result = result_of(
          rafter_run(workload, is_by_ptrace ? support::Command{"--sampler", "ptrace"} : support::Command{}));
      if (result == expected) ++sound;
      if (result != expected) std::cerr << workload.name + " gave " + result + "\n";
    }
  };
  // Two at a time, so that Rafter and the programs are also preempted at odd moments.
  std::future<void> other = std::async(std::launch::async, work);
  work();
  other.get();
  record({"profiles with no hang, crash or changed result", 1, "all", "runs",
          compare(sound, awkward_profiles), Goal::within(0)});
}

const Registration awkward_benchmark("awkward", "1,000 profiles of the awkward test programs",
                                     profile_awkward_programs);

}  // namespace
}  // namespace rafter::bench
