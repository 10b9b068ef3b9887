// Rafter needs neither root nor perf_event_open.
#include <unistd.h>

#include <filesystem>

#include "run/trial.hpp"

namespace rafter::test {
namespace {

namespace fs = std::filesystem;

TEST(PtraceSampler, GivesTheSameCounts) {
  const Profile profile = Trial().count(program("pthreads", 200'000'000), {"--sampler", "ptrace"});
  EXPECT_EQ(profile.sampler, SamplerKind::ptrace);
  EXPECT_EQ(work_of(hottest(profile)).flops(), 200'000'000U);
  EXPECT_EQ(hottest(profile).no_rate_reason, std::nullopt);
}

TEST(PtraceSampler, FollowsChildProcesses) {
  const Profile profile =
      Trial().count(shell(R"("$@"; true)", program("fork", 60'000'000)), {"--sampler", "ptrace"});
  EXPECT_EQ(total_flops(profile), 180'000'000U);
}

TEST(PtraceSampler, LeavesABlockedThreadAlone) {
  const Profiled profiled =
      Trial().run({"--time-only", "--sampler", "ptrace"}, program("blocked", chain_length));
  EXPECT_GE(hottest(profiled.profile).samples, 20U);
  // A sample may catch the thread on its way into the call, but never once it waits there.
  EXPECT_LE(number_after("interruptions", profiled.outcome.output), 2);
}

TEST(PtraceSampler, TakesOverWherePerfIsForbidden) {
  const Trial trial{.wrapper = {program_path("forbid"), "perf_event_open"}};
  const Profiled profiled = trial.run({"--exact"}, program("chain", chain_length));
  EXPECT_EQ(profiled.outcome.status, 0);
  EXPECT_EQ(profiled.profile.sampler, SamplerKind::ptrace);
  EXPECT_EQ(hottest(profiled.profile).place.function, "kernel");
  require_counting();
  EXPECT_EQ(total_flops(profiled.profile), chain_length);
}

TEST(OrdinaryUser, GetsTheSameCounts) {
  Trial trial;
  Command command = program("chain", chain_length);
  if (geteuid() == 0) {
    // The checkout may lie in root's home, so "nobody" gets copies.
    trial.rafter = trial.folder / "rafter";
    fs::copy(RAFTER_COMMAND, trial.rafter);
    fs::copy(command[0], trial.folder / "chain");
    command[0] = trial.folder / "chain";
    fs::create_directories(RAFTER_TEST_CACHE_DIR);
    fs::copy(RAFTER_TEST_CACHE_DIR, trial.folder / "cache", fs::copy_options::recursive);
    run_checked({"chown", "-R", "65534:65534", trial.folder.path()});
    trial.wrapper = {
        "setpriv", "--reuid=65534", "--regid=65534",     "--clear-groups",
        "env",     "--chdir",       trial.folder.path(), "RAFTER_CACHE_DIR=" + trial.folder / "cache"};
  }
  const Profile profile = trial.count(command);
  EXPECT_EQ(work_of(only_loop_in(profile, "kernel")).flops(), chain_length);
  EXPECT_TRUE(hottest(profile).has_rate());
}

}  // namespace
}  // namespace rafter::test
