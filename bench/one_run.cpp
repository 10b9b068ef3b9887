// The default mode against the exact one, against a loop's own timer, and against a plain run.
#include <sched.h>

#include <future>
#include <sstream>
#include <thread>

#include "frame/benchmark.hpp"
#include "schema/rates.hpp"
#include "support/profiling.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr int one_run_rounds = 3, side_by_side_rounds = 3;

struct TimedLoops {
  std::vector<std::string> names;
  uint64_t millions_of_flops = 0;  // each; for three seconds or more in all
};

const Loop& loop_in(const Profile& profile, const std::string& function) {
  const auto loop =
      std::ranges::find(profile.loops, function, [](const Loop& row) { return row.place.function; });
  if (loop == profile.loops.end() || !loop->work) throw std::runtime_error(function + " was not counted");
  return *loop;
}

double own_gflops(const std::string& output, const std::string& name) {
  const std::string label = "timer " + name + " ";
  std::istringstream words(output.substr(output.find(label) + label.size()));
  double seconds = 0, flops = 0;
  words >> seconds >> flops;
  return flops / seconds / giga;
}

// The speed of a shared machine changes by tens of percent within seconds. On one CPU, where the scheduler
// lets them take turns every few milliseconds, both runs meet the same changes.
std::pair<Profile, support::Outcome> run_side_by_side(const Workload& workload) {
  Workload pinned = workload;
  pinned.command.insert(pinned.command.begin(), {"taskset", "--cpu-list", std::to_string(sched_getcpu())});
  std::future<support::Outcome> plain = std::async(std::launch::async, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(150));  // while Rafter checks its roofs
    return run_plainly(pinned);
  });
  Profile profile = profile_of(pinned, {});
  return {std::move(profile), plain.get()};
}

void compare_loops(const TimedLoops& loops, const Record& record) {
  const Workload workload{loops.names.size() == 1 ? loops.names.front() : "in turn",
                          support::program_command("timed_loops", loops.millions_of_flops, loops.names)};
  const Profile exact = counted_profile_of(workload);
  std::vector<support::Outcome> plain;
  std::vector<Profiled> profiled;
  for (int round = 0; round < one_run_rounds; ++round) {
    plain.push_back(run_plainly(workload));
    profiled.push_back(run_profiled(workload, {"--no-traffic"}));
  }
  std::vector<std::pair<Profile, support::Outcome>> pairs;
  for (int round = 0; round < side_by_side_rounds; ++round) pairs.push_back(run_side_by_side(workload));
  std::vector<Profile> profiles;  // without traffic, and with
  for (const Profiled& run : profiled) profiles.push_back(run.profile);
  for (const auto& [profile, outcome] : pairs) profiles.push_back(profile);
  const auto each = [](const auto& runs, auto figure) {
    std::vector<double> values;
    for (const auto& run : runs) values.push_back(static_cast<double>(figure(run)));
    return values;
  };

  record({workload.name + ": all FLOPs, worst round", 1, "--exact", "FLOP",
          furthest_from(each(profiles, [](const Profile& profile) { return profile.total.work->flops(); }),
                        static_cast<double>(exact.total.work->flops())),
          Goal::within(0.03)});
  for (const std::string& name : loops.names) {
    const std::string label = loops.names.size() == 1 ? name : workload.name + ", " + name;
    if (loops.names.size() > 1) {
      record(
          {label + ": FLOPs, worst round", 1, "--exact", "FLOP",
           furthest_from(
               each(profiles, [&](const Profile& profile) { return loop_in(profile, name).work->flops(); }),
               static_cast<double>(loop_in(exact, name).work->flops())),
           Goal::within(0.03)});
    }
    record(
        {label + ": rate", 1, "its own timer in a plain run", "GFLOP/s",
         compare(each(pairs, [&](const auto& pair) { return gflops(loop_in(pair.first, name)).value_or(0); }),
                 each(pairs, [&](const auto& pair) { return own_gflops(pair.second.output, name); })),
         Goal::within(0.05)});
  }
  record({workload.name + ": whole run, --no-traffic", 1, "a plain run", "s",
          compare(each(profiled, [](const Profiled& run) { return run.outcome.seconds; }),
                  each(plain, std::mem_fn(&support::Outcome::seconds))),
          Goal::at_most(1.15)});
}

// With every core busy, Rafter's own work comes out of the program's time.
void compare_threads(const Record& record) {
  const Workload workload = openmp_loops(2, 3);
  std::vector<double> flops;
  const auto profiled_seconds = [&] {
    const Profiled run = run_profiled(workload, {"--no-traffic"});
    flops.push_back(static_cast<double>(run.profile.total.work->flops()));
    return run.outcome.seconds;
  };
  const Comparison times =
      interleave(one_run_rounds, profiled_seconds, [&] { return plain_seconds(workload); });
  record({workload.name + ": all FLOPs, worst round", 2, "--exact", "FLOP",
          furthest_from(flops, static_cast<double>(counted_profile_of(workload).total.work->flops())),
          Goal::within(0.03)});
  record({workload.name + ": whole run, --no-traffic", 2, "a plain run", "s", times, Goal::at_most(1.15)});
}

void compare_one_run(const Record& record) {
  for (const TimedLoops& loops : std::vector<TimedLoops>{{{"short_inner"}, 7000},
                                                         {{"branchy"}, 4000},
                                                         {{"calls"}, 2800},
                                                         {{"one_long_loop"}, 2200},
                                                         {{"triangular"}, 11000},
                                                         {{"triad", "small_dot", "triangular"}, 3000}}) {
    compare_loops(loops, record);
  }
  compare_threads(record);
}

const Registration one_run_benchmark("once", "one run's counts, rates and cost", compare_one_run);

}  // namespace
}  // namespace rafter::bench
