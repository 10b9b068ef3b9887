#include <gmock/gmock.h>
#include <sched.h>
#include <sys/resource.h>

#include <filesystem>

#include "base/files.hpp"
#include "model/ridges.hpp"
#include "probe/cpu/host.hpp"
#include "probe/cpu/working_sets.hpp"
#include "probe/machine_cache.hpp"
#include "probe/machine_store.hpp"
#include "schema/machine_json.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::probe {
namespace {

using support::operator+;  // NOLINT(misc-unused-using-decls): it is used, on a std::vector
using testing::Contains;
using testing::HasSubstr;

support::Command rafter_machine(const std::string& cache) {
  return {"env", "RAFTER_CACHE_DIR=" + cache, RAFTER_COMMAND, "machine"};
}

Machine parsed(const support::Outcome& outcome) {
  return machine_from_json(json::Field::parse(outcome.output, outcome.errors));
}

auto thread_count() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

void expect_every_roof(const Machine& machine) {
  const Host host = this_host();
  const std::vector<int> counts = thread_counts(within_quota(host.topology.cpus, host.limits));
  EXPECT_EQ(model::measured_thread_counts(machine.compute, machine.memory), counts);
  for (const int threads : counts) {
    const model::Roofs roofs = model::roofs_measured_on(threads, machine.compute, machine.memory);
    EXPECT_TRUE(roofs.highest(Precision::fp64, ComputeKind::chain) && roofs.peak(Precision::fp32));
    EXPECT_TRUE(roofs.find(Level::dram, Pattern::triad) &&
                roofs.find(Level::dram, Pattern::load_no_prefetch));
  }
  for (const MemoryLevel& level : machine.levels)
    EXPECT_NE(level.usable_bytes.has_value(), level.no_size_reason.has_value());
  EXPECT_TRUE(machine.clock_ghz && machine.levels.back().latency_ns);
  EXPECT_FALSE(machine.ridges.empty());
}

}  // namespace

// One test, because the measurement that all of it needs takes seconds.
TEST(MachineCommand, TwoAtOnceMeasureOnceAndLaterCallsUseAndCheckTheCache) {
  const support::ScratchFolder cache;
  const MachineStore store(cache.path(), fingerprint(this_host()));
  replace_file(store.path(), "damaged");
  support::Process first(rafter_machine(cache.path()) + support::Command{"--json", "-"});
  const support::Outcome second =
      support::run_checked(rafter_machine(cache.path()) + support::Command{"--json", "-"});
  Machine machine = parsed(first.wait());
  EXPECT_EQ(machine.compute.at(0).gflops, parsed(second).compute.at(0).gflops);
  expect_every_roof(machine);

  const support::Outcome shown =
      support::run_checked(rafter_machine(cache.path()) +
                           support::Command{"--nominal-bandwidth", "204.8", "--svg", cache / "roofs.svg"});
  EXPECT_THAT(shown.output, testing::AllOf(HasSubstr(machine.measured_at), HasSubstr("205")));
  EXPECT_THAT(try_read_file(cache / "roofs.svg").value(), HasSubstr("DRAM"));

  for (ComputeRoof& roof : machine.compute) roof.gflops *= 1e6;
  store.save(machine);
  setenv("RAFTER_CACHE_DIR", cache.path().c_str(), 1);
  Progress silent;
  std::vector<std::string> notes;
  EXPECT_EQ(current_machine(silent, notes).measured_at, machine.measured_at);
  EXPECT_THAT(notes, Contains(HasSubstr("no longer hold: fp64 arithmetic on 1 thread")));
}

TEST(MachineCommand, WithoutACacheItMeasuresItsGrantAndLeavesTheProcessAsItWas) {
  const int cpu = granted_topology().cpus.back().number;
  cpu_set_t whole;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(cpu, &one);
  ASSERT_EQ(sched_getaffinity(0, sizeof whole, &whole), 0);
  if (sched_setaffinity(0, sizeof one, &one) != 0)
    GTEST_SKIP() << "this system does not let threads be pinned";
  setenv("RAFTER_CACHE_DIR", "/dev/null/cache", 1);
  const auto threads_before = thread_count();
  rusage before{};
  getrusage(RUSAGE_SELF, &before);

  Progress silent;
  std::vector<std::string> notes;
  const Machine machine = current_machine(silent, notes);
  EXPECT_THAT(machine.grant.cpus, testing::ElementsAre(cpu));
  EXPECT_THAT(notes, Contains(HasSubstr("RAFTER_CACHE_DIR")));
  EXPECT_EQ(cpu_numbers(granted_topology().cpus), machine.grant.cpus);
  EXPECT_LE(thread_count(), threads_before);
  rusage after{};
  getrusage(RUSAGE_SELF, &after);
  EXPECT_LT(after.ru_maxrss - before.ru_maxrss, 50'000) << "in KiB";
  sched_setaffinity(0, sizeof whole, &whole);
}

TEST(MachineCommand, AWrongCallIsRefusedBeforeAnythingIsMeasured) {
  const support::ScratchFolder cache;
  for (const support::Command& flags :
       {support::Command{"--json", "/no/such/folder/machine.json"},
        {"--nominal-clock", "-1"},
        {"--nominal-transfers", "3200", "--nominal-channels", "2000000000"}}) {
    const support::Outcome outcome = support::run(rafter_machine(cache.path()) + flags);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
  }
  EXPECT_TRUE(std::filesystem::is_empty(cache.path()));
}

}  // namespace rafter::probe
