#include "probe/cpu/sampling.hpp"

#include <gmock/gmock.h>
#include <sched.h>

#include <thread>

#include "probe/cpu/check.hpp"

namespace rafter::probe {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Summary, NeitherALuckySampleNorSlowOnesMoveTheRoof) {
  const Rate rate = summarise(std::vector<Sample>{{100}, {70}, {200}, {100}, {90}, {99}, {60}, {100}, {100}});
  EXPECT_EQ(rate.work_per_second, 100);
  EXPECT_DOUBLE_EQ(rate.spread, 0.1);
}

TEST(Summary, PreemptedSamplesCountOnlyWhereTooFewOthersAreLeft) {
  const Sample preempted{10, 0, true};
  const Rate some = summarise(std::vector<Sample>{preempted, preempted, {100}});
  EXPECT_EQ(some.work_per_second, 100);
  EXPECT_FALSE(some.was_contended);
  EXPECT_TRUE(summarise(std::vector(3, preempted)).was_contended);
}

TEST(Sampling, EachThreadRunsOnItsOwnCpuAndOnlyThoseAskedFor) {
  const std::vector<Cpu> cpus = granted_topology().cpus;
  Team team(cpus);
  if (!team.is_pinned()) GTEST_SKIP() << "this system does not let threads be pinned";
  std::vector<int> seen(cpus.size(), -1);
  const auto look = [&](size_t thread) { seen[thread] = sched_getcpu(); };
  team.run(1, look);
  EXPECT_EQ(std::ranges::count(seen, -1), cpus.size() - 1);
  team.run(cpus.size(), look);
  EXPECT_EQ(seen, cpu_numbers(cpus));
}

TEST(Sampling, ALargeTeamWakesEveryThreadOnce) {
  Team team(std::vector(100, granted_topology().cpus.front()));
  std::vector<int> calls(100);
  for (const size_t threads : {100, 37, 1}) team.run(threads, [&](size_t thread) { ++calls[thread]; });
  EXPECT_THAT((std::vector{calls[0], calls[36], calls[37], calls[99]}), ElementsAre(3, 2, 1, 1));
}

TEST(Sampling, ExperimentsTakeTurnsAndASleepingTaskCountsAsPreempted) {
  Team team(granted_topology().cpus);
  std::string turns;
  const auto experiment = [&](char name) {
    const auto step = [] { return std::this_thread::sleep_for(std::chrono::milliseconds(20)), 1.0; };
    return Experiment{{{.step = step, .prepare = [&turns, name] { turns += name; }}}};
  };
  const auto rates = measure_interleaved(team, std::vector{experiment('a'), experiment('b')}, {3, 9, 0});
  EXPECT_EQ(turns, "ababab");
  EXPECT_TRUE(rates.at(1).was_contended);
}

TEST(WriteAllocate, IsDiscountedOnlyOnTheThreadCountsThatEvadeIt) {
  std::vector<MemoryRoof> roofs{
      {Level::dram, Pattern::triad, 1, 24, 18}, {Level::dram, Pattern::triad, 8, 120, 90},
      {Level::l2, Pattern::store, 8, 800, 400}, {Level::dram, Pattern::update, 1, 24, 24},
      {Level::dram, Pattern::store, 1, 26, 13}, {Level::dram, Pattern::update, 8, 95, 95},
      {Level::dram, Pattern::store, 8, 170, 85}};
  EXPECT_TRUE(discount_evaded_write_allocate(roofs));
  EXPECT_THAT((std::vector{roofs[0].gbytes_per_s, roofs[1].gbytes_per_s, roofs[2].gbytes_per_s}),
              ElementsAre(24, 90, 800));
  EXPECT_FALSE(discount_evaded_write_allocate(std::span(roofs).first(5)));
}

TEST(Check, ChoosesRoofsWithSmallWorkingSets) {
  const auto load = [](Level level, int threads, uint64_t mebibytes) {
    return MemoryRoof{level, Pattern::load, threads, 1, 1, 0, mebibytes << 20};
  };
  const Roofs roofs = roofs_to_check({.threads = 64,
                                      .memory = {load(Level::l2, 64, 16), load(Level::l3, 8, 32),
                                                 load(Level::l3, 64, 128), load(Level::dram, 1, 256)}});
  ASSERT_EQ(roofs.memory.size(), 1);
  EXPECT_EQ(roofs.memory[0].working_set_bytes, 32 << 20);
}

TEST(Check, ReportsDriftEitherWayBeyondARoofsOwnSpread) {
  const auto roofs = [](double gflops, double gbytes_per_s) {
    return Roofs{{{.threads = 2, .gflops = gflops}},
                 {{Level::l3, Pattern::load, 1, gbytes_per_s, gbytes_per_s, 0.3}}};
  };
  const auto drift = [&](const Roofs& fresh) { return drifted_roofs(roofs(100, 50), fresh); };
  EXPECT_TRUE(drift(roofs(90, 36)).compute.empty());
  EXPECT_TRUE(drift(roofs(90, 36)).memory.empty());
  EXPECT_THAT(
      describe_drift(drift(roofs(130, 25)), roofs(130, 25)),
      HasSubstr("fp64 arithmetic on 2 threads went from 100 to 130 GFLOP/s and loading from L3 on 1 thread "
                "went from 50.0 to 25.0 GB/s"));
}

}  // namespace rafter::probe
