// What `--exact` owes a program that it runs twice, and `--time-only` one that it runs once.
#include <filesystem>

#include "base/files.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

using testing::Contains;
using testing::StartsWith;

TEST(TwoRuns, AreAnnouncedAndTheOutputIsShownOnce) {
  require_counting();
  const Profiled profiled =
      Trial().run({"--exact"}, shell(R"("$@"; echo complaint >&2)", program("chain", chain_length)));
  ASSERT_EQ(profiled.results.size(), 2U);
  EXPECT_THAT(profiled.outcome.errors, HasSubstr("twice"));
  EXPECT_THAT(lines_of(profiled.outcome.output), Contains("result " + profiled.results[0]).Times(1));
  EXPECT_THAT(lines_of(profiled.outcome.errors), Contains("complaint").Times(1));
  EXPECT_GT(profiled.profile.total.counting_seconds, 0);
}

// More than a pipe holds. The program does as many FLOPs as the numbers add up to.
const std::string write_numbers = "seq 17000";
constexpr uint64_t sum_of_numbers = 17'000 * 17'001 / 2;
const Command sum_input{program_path("chain"), "-"};

TEST(TwoRuns, BothGetPipedInput) {
  const Trial trial{.wrapper = shell(write_numbers + R"( | "$@")")};
  EXPECT_EQ(total_flops(trial.count(sum_input)), sum_of_numbers);
}

TEST(TwoRuns, BothReadAnInputFileFromWhereItStood) {
  Trial trial;
  const std::string input = trial.folder / "input";
  replace_file(input, "1000000\n" + run_checked(shell(write_numbers)).output);
  trial.wrapper = shell(R"(exec < "$1"; shift; read -r first_line; exec "$@")", {input});
  EXPECT_EQ(total_flops(trial.count(sum_input)), sum_of_numbers);
}

TEST(TwoRuns, DoNotWaitForInputThatNobodyReads) {
  const Trial trial{.wrapper = shell(R"(yes | "$@")")};
  EXPECT_EQ(total_flops(trial.count(program("chain", chain_length))), chain_length);
}

TEST(TwoRuns, HaveTheResetCommandBetweenThem) {
  const Trial trial;
  const std::string checkpoint = trial.folder / "checkpoint";
  const Profile profile =
      trial.count(program("checkpoint", chain_length, {checkpoint}), {"--reset", "rm '" + checkpoint + "'"});
  EXPECT_EQ(total_flops(profile), chain_length);
  EXPECT_TRUE(hottest(profile).has_rate());
}

TEST(TwoRuns, HaveTheTimesSavedBetweenThem) {
  const Trial trial;
  const std::string copy = trial.folder / "as_the_second_run_found_it.json";
  trial.count(shell(R"(if test -s "$RESULTS"; then cp "$1" "$2"; fi; shift 2; "$@")",
                    Command{trial.json_path, copy} + program("chain", chain_length)));
  const Profile saved = read_profile(copy);
  EXPECT_GT(only_loop_in(saved, "kernel").seconds, 0);
  EXPECT_EQ(saved.total.work, std::nullopt);
  EXPECT_NE(saved.total.no_counts_reason, std::nullopt);
}

void expect_unknown_rate(const Command& command) {
  require_counting();
  const Profiled profiled = Trial().run({"--exact"}, command);
  EXPECT_EQ(profiled.outcome.status, 0);
  const Loop& loop = hottest(profiled.profile);
  ASSERT_GE(loop.samples, 20U) << "too few samples would be another reason for no rate";
  EXPECT_NE(loop.no_rate_reason, std::nullopt);
  EXPECT_FALSE(loop.placement);
}

TEST(Rate, IsUnknownForALoopThatStopsByTheClock) { expect_unknown_rate(program("stops_by_clock", 400)); }

TEST(Rate, IsUnknownForALoopThatStopsByTheClockAndPrintsTheSame) {
  expect_unknown_rate(program("stops_by_clock", 400, {"hide"}));
}

TEST(Rate, IsUnknownForALoopThatStopsByAnAlarm) { expect_unknown_rate(program("stops_by_alarm", 400)); }

TEST(Rate, IsUnknownForALoopThatAnotherThreadStops) { expect_unknown_rate(program("stops_by_thread", 400)); }

TEST(Rate, IsUnknownForALoopWhoseLengthWasCalibratedByTheClock) {
  expect_unknown_rate(program("calibrates", 400));
}

TEST(Rate, IsUnknownForALoopThatDoesLessTheSecondTime) {
  const ScratchFolder folder;
  // Long enough that sampling noise leaves a margin, even where an add takes two cycles.
  expect_unknown_rate(program("checkpoint", 10 * chain_length, {folder / "checkpoint"}));
}

TEST(Rate, IsKnownForALoopThatMerelyTimesItself) {
  const Profile profile = count(program("times_itself", chain_length));
  EXPECT_EQ(work_of(hottest(profile)).flops(), chain_length);
  EXPECT_EQ(hottest(profile).no_rate_reason, std::nullopt);
}

void expect_times_without_counts(const Profiled& profiled) {
  EXPECT_EQ(profiled.outcome.status, 0);
  EXPECT_EQ(profiled.results.size(), 1U) << "the program should run once";
  const Loop& loop = hottest(profiled.profile);
  EXPECT_EQ(loop.module, std::filesystem::canonical(profiled.profile.command.at(0)).string());
  EXPECT_GT(loop.seconds, 0);
  EXPECT_EQ(loop.work, std::nullopt);
  EXPECT_EQ(profiled.profile.total.work, std::nullopt);
  EXPECT_EQ(profiled.profile.total.coverage, std::nullopt);
  EXPECT_NE(profiled.profile.total.no_counts_reason, std::nullopt);
}

TEST(TimeOnly, RunsOnceAndPatchesNothing) {
  const Command command = program("reads_own_code", chain_length);
  const Profiled profiled = Trial().run({"--time-only"}, command);
  expect_times_without_counts(profiled);
  EXPECT_THAT(profiled.outcome.output, StartsWith(run_checked(command).output));
  EXPECT_EQ(profiled.profile.mode, RunMode::time_only);
}

TEST(OtherProcessors, GetTimesAndTheReasonForNoCounts) {
  if (RAFTER_TEST_COUNTING) skip("this build counts; configure with -DRAFTER_COUNTING=OFF to run this test");
  const Profiled profiled = Trial().run({"--exact"}, program("chain", chain_length));
  expect_times_without_counts(profiled);
  const auto names_the_cause = testing::ContainsRegex("x86-64|RAFTER_COUNTING");
  EXPECT_THAT(profiled.profile.total.no_counts_reason, testing::Optional(names_the_cause));
  EXPECT_THAT(profiled.outcome.output + profiled.outcome.errors, names_the_cause);
}

}  // namespace
}  // namespace rafter::test
