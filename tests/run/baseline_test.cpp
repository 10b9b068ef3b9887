// `run --baseline`, and the gate on what it writes.
#include "base/files.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

Outcome gate(const Trial& before, const Trial& after, const std::string& rules) {
  return run({RAFTER_COMMAND, "compare", before.json_path, after.json_path, "--fail-on", rules});
}

TEST(Baselines, KeepALoopListedThatGetsNoSampleInAnotherBuild) {
  const Trial before, after;
  before.count(program("gated", 2, {std::to_string(chain_length)}), {"--no-traffic"});
  const Profile profile =
      after.count(program("gated_moved", 2, {"1000"}), {"--no-traffic", "--baseline", before.json_path});
  EXPECT_EQ(work_of(only_loop_in(profile, "settle")).flops(), 1000U);
  EXPECT_EQ(gate(before, after, "flops=0,vector-width").status, 0);
  EXPECT_EQ(gate(after, before, "flops=5%").status, 1);
}

TEST(Baselines, LendTheirCaches) {
  const Trial before, after;
  const Command chain = program("chain", chain_length);
  const Profile baseline = before.count(chain, {"--caches", "16KiB,256KiB,3MiB"});
  EXPECT_EQ(baseline.caches.size(), 3U);
  EXPECT_EQ(after.count(chain, {"--baseline", before.json_path}).caches, baseline.caches);
}

TEST(Baselines, AreReplacedOnlyByARunThatSucceeds) {
  const Trial trial;
  const Command options{"--exact", "--no-traffic", "--baseline", trial.json_path};
  trial.count(program("chain", chain_length), {"--no-traffic"});
  const auto saved = try_read_file(trial.json_path);
  const Outcome failed =
      run(trial.command(options, shell(R"("$@"; exit 3)", program("chain", chain_length))));
  EXPECT_EQ(failed.status, 3);
  EXPECT_THAT(failed.errors, HasSubstr("left as it was"));
  EXPECT_EQ(try_read_file(trial.json_path), saved);

  run_checked(trial.command(options, program("chain", 2 * chain_length)));
  EXPECT_EQ(total_flops(read_profile(trial.json_path)), 2 * chain_length);
}

TEST(Baselines, OfWorkThatFollowsTheClockAreNotGated) {
  const Trial trial;
  trial.count(program("stops_by_clock", 200, {"hidden"}), {"--no-traffic"});
  const Outcome outcome = gate(trial, trial, "flops=5%");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("depends on the clock"));
}

}  // namespace
}  // namespace rafter::test
