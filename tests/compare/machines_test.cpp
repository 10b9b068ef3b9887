#include <gmock/gmock.h>

#include "base/error.hpp"
#include "compare/described_runs.hpp"
#include "compare/machine_comparison.hpp"
#include "compare/named_machines.hpp"
#include "model/projection.hpp"

namespace rafter::compare {
namespace {

using namespace samples;

Machine named(const std::string& name) { return machine_in(read_file_or_machine(name), name); }

double seconds_of(const Profile& profile, const std::string& id) {
  return std::ranges::find(profile.loops, id, &Loop::id)->seconds;
}

// One loop at each roof, and one that is far below both.
Profile three_loops() {
  return exact_run({triad_loop(), product_loop(),
                    streaming(loop_at("chase", 50, {.gflops = 0.1, .load_gbytes_per_s = 0.8}))});
}

TEST(NamedMachines, HaveASourceAndThePublishedRidges) {
  for (const std::string& name : machine_names()) EXPECT_TRUE(named(name).source) << name;
  for (const auto& [name, ridge] : std::map<std::string, double>{{"opteron-x2", 1},
                                                                 {"Xeon_E5345", 8},
                                                                 {"opteron-x4-2356", 5},
                                                                 {"ultrasparc-t2-5140", 1.0 / 3},
                                                                 {"cell-qs20", 0.75}}) {
    EXPECT_NEAR(named(name).ridges.at(0).flops_per_byte, ridge, 1e-3) << name;
  }
}

TEST(TwoMachines, ChangeTheLeadWhereTheirRoofsMeet) {
  const Machine xeon = named("xeon-e5345"), sparc = named("ultrasparc-t2-5140"),
                opteron = named("opteron-x2");
  const RoofContest contest = compare_machines(xeon, sparc).contests.at(0);
  EXPECT_DOUBLE_EQ(contest.crossing.intensity.value(), 22 / 9.375);
  EXPECT_GT(contest.crossing.low_ratio, 1);
  EXPECT_EQ(compare_machines(sparc, xeon).contests.at(0).crossing.intensity, contest.crossing.intensity);
  EXPECT_FALSE(compare_machines(opteron, sparc).contests.at(0).crossing.intensity);
  EXPECT_THROW(compare_machines(xeon, Machine{}), UserError);
}

TEST(Projecting, OntoTheSameMachineChangesNoTime) {
  const Profile measured = three_loops();
  const Profile projected = model::project(measured, measured.machine);
  for (const Loop& loop : projected.loops) EXPECT_NEAR(loop.seconds, 1, 1e-9) << loop.id;
  EXPECT_NEAR(projected.total.seconds, 3, 1e-9);
  EXPECT_THROW(model::project(projected, measured.machine), UserError);
}

TEST(Projecting, SlowsOnlyTheLoopsThatALowerRoofHolds) {
  Profile measured = three_loops();
  measured.loops[0].findings = {{FindingKind::at_roof, "At the roof."}};
  Machine target = measured.machine;
  for (MemoryRoof& roof : target.memory) {
    if (roof.level != Level::dram) continue;
    roof.gbytes_per_s /= 2;
    roof.core_gbytes_per_s /= 2;
  }
  const auto expect_only_triad_slowed = [&] {
    const Profile projected = model::project(measured, target);
    EXPECT_NEAR(seconds_of(projected, "triad"), 2, 0.01);
    EXPECT_NEAR(seconds_of(projected, "product"), 1, 0.01);
    EXPECT_NEAR(seconds_of(projected, "chase"), 1, 0.01);
    EXPECT_NEAR(projected.total.thread_seconds, 4, 0.01);
    EXPECT_TRUE(projected.loops.front().findings.empty());
  };
  expect_only_triad_slowed();
  for (Loop& loop : measured.loops) loop.traffic.reset();
  model::place_loops(measured);
  expect_only_triad_slowed();
}

TEST(Projecting, OntoAPeakAndABandwidthGivesTheRoofline) {
  const Profile projected = model::project(three_loops(), named("opteron-x2"));
  EXPECT_NEAR(seconds_of(projected, "triad"), 24.0 / 16, 0.01);
  EXPECT_NEAR(seconds_of(projected, "product"), 48.0 / 16, 0.01);
  EXPECT_EQ(projected.loops.front().placement.value().memory_bound, std::nullopt);
}

TEST(Projecting, TakesTrafficFromTheSimulatedCacheNearestInSize) {
  Loop in_l3 = triad_loop();
  in_l3.traffic->levels[Level::dram] = {};
  const Profile measured = exact_run({in_l3});
  Machine small = measured.machine;
  small.levels[2].usable_bytes = 1 << 20;
  EXPECT_EQ(model::project(measured, small).loops[0].traffic->bytes(Level::dram),
            in_l3.traffic->bytes(Level::l3));
  EXPECT_EQ(model::project(measured, measured.machine).loops[0].traffic->bytes(Level::dram), 0U);
}

TEST(Projecting, GivesMoreThreadsOnlyToLoopsThatUsedAll) {
  const Profile measured =
      exact_run({product_loop(), cached(loop_at("parallel", 5, {.gflops = 96, .concurrency = 2}))});
  Machine wide{.threads = 8,
               .compute = {{Precision::fp64, ComputeKind::fma, 256, 8, 8 * 48}},
               .memory = {{Level::dram, Pattern::load, 8, 100, 100}}};
  const Profile projected = model::project(measured, wide);
  EXPECT_NEAR(seconds_of(projected, "product"), 1, 0.01);
  EXPECT_NEAR(seconds_of(projected, "parallel"), 0.25, 0.01);
}

}  // namespace
}  // namespace rafter::compare
