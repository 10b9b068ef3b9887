// The caches are given, so that these hold on any machine.
#include <unistd.h>

#include "run/trial.hpp"
#include "support/closed_forms.hpp"

namespace rafter::test {
namespace {

const Command small_caches{"--caches", "8KiB:8,128KiB:8,2MiB:16"};

std::vector<ClosedForm> small_forms() {
  return closed_forms({{Level::l1, 8 << 10}, {Level::l2, 128 << 10}, {Level::l3, 2 << 20}});
}

// Of about `work` FLOPs or bytes.
Command sweeps_of(const ClosedForm& form, double work) {
  const double each =
      form.flops > 0 ? form.flops + form.bytes.rbegin()->second / 8 : form.bytes.begin()->second / 16;
  return program("patterns", static_cast<uint64_t>(std::ceil(work / each)), form.options);
}

void expect_form(const Profile& profile, const ClosedForm& form) {
  const Loop& loop = hottest(profile);
  ASSERT_TRUE(loop.traffic) << *loop.no_traffic_reason;
  for (const auto& [level, bytes] : form.bytes) {
    // On a busy machine the bursts may end before a blocked loop has warmed the last level.
    const LevelTraffic& traffic = loop.traffic->levels.at(level);
    const double quotient = form.quotient(loop, level);
    const double doubt =
        bytes > 0 ? quotient * static_cast<double>(traffic.doubt_bytes) / static_cast<double>(traffic.bytes())
                  : 0;
    EXPECT_NEAR(quotient, 1, 0.1 + doubt) << form.name << ", level " << static_cast<int>(level);
  }
}

double per_core_byte(const Loop& loop, uint64_t bytes) {
  return static_cast<double>(bytes) / static_cast<double>(work_of(loop).core_bytes());
}

using ClosedFormTraffic = testing::TestWithParam<size_t>;

TEST_P(ClosedFormTraffic, IsMetWithinATenth) {
  const ClosedForm form = small_forms().at(GetParam());
  expect_form(Trial().count(sweeps_of(form, 5e8), small_caches), form);
}
INSTANTIATE_TEST_SUITE_P(Patterns, ClosedFormTraffic, testing::Range<size_t>(0, small_forms().size()));

TEST(Traffic, ComesFromOneRunWhoseCountsIncludeTheBursts) {
  const ClosedForm form = small_forms().at(7);
  const Command stencil = sweeps_of(form, 6e9);
  const Profile profile = Trial().estimate(stencil, small_caches);
  expect_form(profile, form);
  expect_estimate(work_of(hottest(profile)).flops(), hottest(profile).count_error,
                  static_cast<uint64_t>(std::stod(stencil[1]) * form.flops));
  EXPECT_GT(profile.total.tracing_seconds, 0);
  EXPECT_EQ(profile.caches.at(1).bytes, 128 << 10);
}

// Fewer than one of its accesses in a hundred goes to DRAM, so the bursts must skim to fill this L3.
TEST(Traffic, OfABlockedLoopIsMetWithinItsDoubt) {
  const ClosedForm form =
      closed_forms({{Level::l1, 32 << 10}, {Level::l2, 256 << 10}, {Level::l3, 6 << 20}}).at(11);
  expect_form(Trial().estimate(sweeps_of(form, 5e9), {"--caches", "32KiB:8,256KiB:8,6MiB:16"}), form);
}

TEST(Traffic, OfAFullTraceCoversEveryAccess) {
  const ClosedForm form = small_forms().at(5);
  const Profile profile = Trial().count(sweeps_of(form, 5e8), small_caches + Command{"--full-trace"});
  expect_form(profile, form);
  EXPECT_NEAR(hottest(profile).traffic->traced_share, 1, 1e-3);
}

TEST(Traffic, DataThatOneLoopLeavesIsAHitForTheNext) {
  const Profile profile = Trial().count(program("patterns", 100, {"produce", "4000", "200"}), small_caches);
  const Loop &producer = only_loop_in(profile, "produce"), &consumer = only_loop_in(profile, "consume");
  EXPECT_NEAR(per_core_byte(producer, producer.traffic.value().bytes(Level::dram)), 1.5, 0.05);
  EXPECT_NEAR(per_core_byte(consumer, consumer.traffic.value().bytes(Level::l2)), 1, 0.05);
  EXPECT_LT(per_core_byte(consumer, consumer.traffic->bytes(Level::l3)), 0.01);
  EXPECT_EQ(consumer.streams.at(0).reuse.value().loop_id, producer.id);
}

TEST(Traffic, ThreadsShareTheLastCache) {
  const Profile profile = Trial().count(program("shared_table", 8000), small_caches);
  const Loop& loop = hottest(profile);
  EXPECT_NEAR(per_core_byte(loop, loop.traffic.value().bytes(Level::l2)), 8, 0.2);
  EXPECT_LT(per_core_byte(loop, loop.traffic->bytes(Level::dram)), 0.4);
}

TEST(Traffic, FollowsGathersMasksStreamingStoresAndRepetitions) {
  require_feature("avx2");
  struct Case {
    const char* function;
    uint64_t sweeps;
    double read, written;  // for each core byte
  };
  for (int number = 0; const auto [function, sweeps, read, written] : {Case{"gathers", 200, 192.0 / 56, 0},
                                                                       {"masked", 80, 4, 4},
                                                                       {"streams", 80, 0, 1},
                                                                       {"fills", 2500, 1, 1}}) {
    const Profile profile =
        Trial().count(program("odd_accesses", sweeps, {std::to_string(number++)}), small_caches);
    const Loop& loop = only_loop_in(profile, function);
    const LevelTraffic dram = loop.traffic.value().levels.at(Level::dram);
    EXPECT_TRUE(loop.streams.at(0).stride_bytes || loop.streams.at(0).is_indexed) << function;
    EXPECT_NEAR(per_core_byte(loop, dram.read_bytes), read, 0.05 * read) << function;
    EXPECT_NEAR(per_core_byte(loop, dram.written_bytes), written, 0.05 * written) << function;
  }
}

TEST(Traffic, StreamsHaveTheirStrides) {
  const Profile profile = Trial().count(program("patterns", 100, {"transpose", "1001"}), small_caches);
  const std::vector<Stream>& streams = hottest(profile).streams;
  ASSERT_GE(streams.size(), 2);
  EXPECT_TRUE(streams[0].stores);
  EXPECT_EQ(streams[0].stride_bytes, 8008);
  EXPECT_NEAR(streams[0].run_accesses, 1001, 200);
  EXPECT_EQ(streams[1].stride_bytes, streams[1].access_bytes);
}

TEST(Traffic, CanBeTurnedOff) {
  const Profile profile = Trial().count(program("chain", chain_length), {"--no-traffic"});
  EXPECT_FALSE(hottest(profile).traffic);
  EXPECT_THAT(*hottest(profile).no_traffic_reason, HasSubstr("not simulated"));
  EXPECT_THAT(profile.caches, testing::IsEmpty());
}

TEST(Traffic, RefusesFlagsThatMakeNoSense) {
  for (const auto& [options, cause] :
       std::vector<std::pair<Command, const char*>>{{{"--full-trace"}, "add --exact"},
                                                    {{"--no-traffic", "--caches", "32K"}, "turns off"},
                                                    {{"--caches", "1MiB,32KiB"}, "no larger"},
                                                    {{"--caches", "32 parsecs"}, "a size"},
                                                    {{"--caches", "32KiB:0"}, "ways"}}) {
    const Outcome outcome = run(Trial().command(options, {"true"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace rafter::test
