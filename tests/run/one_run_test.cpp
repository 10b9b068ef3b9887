// The default mode: one run, patched as it goes.
#include <csignal>

#include "base/files.hpp"
#include "run/trial.hpp"
#include "support/awkward_programs.hpp"

namespace rafter::test {
namespace {

void expect_total(const Profile& profile, uint64_t flops) {
  expect_estimate(total_flops(profile), profile.total.count_error, flops);
}

void expect_loop(const Profile& profile, const std::string& function, uint64_t flops) {
  const Loop& loop = only_loop_in(profile, function);
  expect_estimate(work_of(loop).flops(), loop.count_error, flops);
}

TEST(OneRun, CountsALoopThatIsNeverLeftAndRunsTheProgramOnce) {
  const Trial trial;
  const Profile profile = trial.estimate(program("chain", 4 * chain_length));
  EXPECT_EQ(profile.mode, RunMode::once);
  expect_total(profile, 4 * chain_length);
  EXPECT_GT(profile.total.coverage, 0.95);
  EXPECT_TRUE(hottest(profile).has_rate());
  const std::string json = try_read_file(trial.json_path).value();
  EXPECT_THAT(json, HasSubstr(R"("estimated": true)"));
  EXPECT_THAT(json, HasSubstr(R"("flops": "estimated")"));
}

TEST(OneRun, FindsLatePhasesAndDividesTheirSharedCallee) {
  constexpr uint64_t iterations = 2 * chain_length;
  const Profile profile = Trial().estimate(program("phases", iterations));
  expect_loop(profile, "middle", 2 * iterations);
  expect_loop(profile, "late", 2 * iterations);
  expect_total(profile, 5 * iterations);
}

TEST(OneRun, ChargesCalleesOfCalleesToTheLoop) {
  constexpr uint64_t iterations = 40'000'000;
  expect_loop(Trial().estimate(program("nested_callees", iterations)), "kernel", 16 * iterations);
}

TEST(OneRun, CountsACalleeThatTakesNoTime) {
  constexpr uint64_t iterations = 400'000;
  expect_loop(Trial().estimate(program("unsampled_callee", iterations)), "kernel", iterations);
}

TEST(OneRun, FollowsALoopWhoseArithmeticChangesWithItsPhase) {
  constexpr uint64_t iterations = 200'000'000;
  expect_total(Trial().estimate(program("stiff_phases", iterations)), 2 * (2 + 22 / 2) * iterations);
}

TEST(OneRun, CountsLoopsThatGetFewSamplesByTheirCallersMarker) {
  constexpr uint64_t iterations = 1'000'000;
  expect_total(Trial().estimate(program("short_phases", iterations)), 8 * 100 * iterations);
}

TEST(OneRun, GivesASpinningThreadARowOfItsOwn) {
  const Profile profile = Trial().estimate(program("spinner", 2 * chain_length));
  EXPECT_GT(other_row(profile, OtherKind::spin_wait).thread_seconds, profile.total.thread_seconds / 5);
  EXPECT_GT(profile.total.coverage, 0.9);
}

TEST(OneRun, MovesEveryThread) {
  expect_total(Trial().estimate(program("pthreads", 8 * chain_length)), 8 * chain_length);
}

TEST(OneRun, CountsForkedChildren) {
  expect_total(Trial().estimate(program("fork", 3 * chain_length)), 9 * chain_length);
}

TEST(OneRun, WorksWithThePtraceSampler) {
  expect_total(Trial().estimate(program("chain", 8 * chain_length), {"--sampler", "ptrace"}),
               8 * chain_length);
}

TEST(OneRun, ReportsAllThatCameBeforeACrash) {
  require_counting();
  const Profiled profiled = Trial().run({}, program("crash", 4 * chain_length));
  EXPECT_EQ(profiled.outcome.status, 128 + SIGSEGV);
  expect_total(profiled.profile, 4 * chain_length);
}

TEST(OneRun, ReportsAllThatCameBeforeAnInterrupt) {
  require_counting();
  const Trial trial;
  Process rafter(trial.command({}, program("endless", 2 * chain_length, {trial.folder / "id"})));
  await_process_id(rafter, trial.folder / "id");
  kill(-rafter.id(), SIGINT);
  const Profiled profiled = trial.finish(rafter.wait(60));
  EXPECT_EQ(profiled.outcome.status, 128 + SIGINT);
  EXPECT_GT(total_flops(profiled.profile), 1.5 * chain_length);
}

TEST(OneRun, GivesTimesWherePtraceIsForbidden) {
  if (Trial().time(program("chain", 1000)).sampler != SamplerKind::perf)
    skip("perf events are forbidden here too");
  const Profiled profiled =
      Trial{.wrapper = {program_path("forbid"), "ptrace"}}.run({}, program("chain", chain_length));
  EXPECT_EQ(profiled.outcome.status, 0);
  EXPECT_THAT(profiled.profile.total.no_counts_reason.value_or(""), HasSubstr("ptrace is forbidden"));
  EXPECT_EQ(hottest(profiled.profile).place.function, "kernel");
}

void expect_native_run(const std::string& obstacle, const std::string& reason) {
  const Profile profile = Trial().estimate(program("unwelcoming", chain_length, {obstacle}));
  EXPECT_THAT(profile.total.no_counts_reason.value_or(""), HasSubstr(reason));
  EXPECT_EQ(hottest(profile).work, std::nullopt);
}

TEST(RunsOnNatively, IfItFiltersItsSystemCalls) { expect_native_run("filter", "filters its system calls"); }

TEST(RunsOnNatively, IfItUsesGs) { expect_native_run("gs", "gs register"); }

TEST(RunsOnNatively, WhileItsSiblingIsCounted) {
  const Profile profile = Trial().estimate(
      shell(R"("$1" "$2" gs; "$3" "$2")", program("unwelcoming", 2 * chain_length, {program_path("chain")})));
  EXPECT_THAT(profile.notes, testing::Contains(HasSubstr("unwelcoming ran on natively")));
  expect_total(profile, 2 * chain_length);
  EXPECT_LT(profile.total.coverage, 0.8);
}

class Awkward : public testing::TestWithParam<AwkwardProgram> {};

TEST_P(Awkward, GivesItsOwnResult) {
  const auto& [name, iterations, options] = GetParam();
  EXPECT_GT(Trial().estimate(program(name, iterations, options)).total.samples, 0U);
}

INSTANTIATE_TEST_SUITE_P(OneRun, Awkward, testing::ValuesIn(awkward_programs()),
                         [](const auto& test) { return test.param.name; });

TEST(SystemCalls, AreWholeUnderThePtraceSampler) {
  const Profile profile =
      Trial().estimate(program("patient_calls", 2 * chain_length), {"--sampler", "ptrace"});
  EXPECT_GT(total_flops(profile), 0U);
}

TEST(Stretch, IsSavedAndLeavesTheProgramAsItWas) {
  require_counting();
  const Trial trial;
  Server server(trial, Command{"--delay", "100ms", "--duration", "0.5"});
  ASSERT_TRUE(comes_true([&] { return std::filesystem::exists(trial.json_path); }));
  EXPECT_EQ(read_profile(trial.json_path).exit_status, std::nullopt);
  const auto [outcome, profile, results] = trial.finish(server.stop());
  EXPECT_THAT(outcome.output, HasSubstr("code intact\nmappings intact\n"));
  EXPECT_EQ(profile.exit_status, 0);
  EXPECT_EQ(profile.delay_seconds, 0.1);
  EXPECT_GE(profile.total.seconds + profile.total.tracing_seconds, 0.5);
  EXPECT_GT(work_of(only_loop_in(profile, "serve")).flops(), 0U);
}

TEST(Stretch, LeavesOutWhatCameBeforeIt) {
  const Command busy_then_idle = shell(R"("$@"; sleep 1.5)", program("chain", chain_length / 3));
  const Profile profile = Trial().run({"--delay", "1.4"}, busy_then_idle).profile;
  EXPECT_THAT(profile.loops, testing::IsEmpty());
  EXPECT_GT(profile.total.seconds, 0);
}

TEST(Stretch, ThatNeverBeganIsSaidSo) {
  const Profiled profiled = Trial().run({"--delay", "1h"}, program("chain", 1000));
  EXPECT_EQ(profiled.outcome.status, 0);
  EXPECT_THAT(profiled.profile.notes, testing::Contains(HasSubstr("ended before the --delay")));
}

TEST(Stretch, RefusesFlagsThatDisagree) {
  for (const Command& options :
       {Command{"--exact", "--delay", "1"}, Command{"--duration", "0"}, Command{"--delay", "soon"},
        Command{"--reset", "true"}, Command{"--pid", "1"}}) {
    const Outcome outcome = run(Trial().command(options, {"true"}));
    EXPECT_EQ(outcome.status, 2) << options.front();
    EXPECT_EQ(lines_of(outcome.errors).size(), 1U) << outcome.errors;
  }
}

}  // namespace
}  // namespace rafter::test
