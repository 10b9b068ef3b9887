// What goes wrong on the side of the user, or of their program.
#include <csignal>
#include <filesystem>

#include "base/files.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

void expect_cause_and_remedy(const Outcome& outcome, int status, const std::string& cause) {
  EXPECT_EQ(outcome.status, status);
  EXPECT_THAT(lines_of(outcome.errors), testing::ElementsAre(testing::MatchesRegex("rafter: .+; .+")));
  EXPECT_THAT(outcome.errors, HasSubstr(cause));
  EXPECT_EQ(outcome.output, "");
}

void expect_refused(const Trial& trial, const Command& options, const Command& command, int status,
                    const std::string& cause) {
  expect_cause_and_remedy(run(trial.command(Command{"--exact"} + options, command)), status, cause);
  EXPECT_FALSE(std::filesystem::exists(trial.json_path));
  EXPECT_FALSE(std::filesystem::exists(trial.folder / "results")) << "the program should not have run";
}

TEST(Refused, MissingProgram) {
  expect_refused(Trial(), {}, {"./no-such-program"}, 127, "./no-such-program");
  expect_refused(Trial(), {}, {"no-such-program"}, 127, "no-such-program");
}

TEST(Refused, ProgramThatIsNotExecutable) {
  const Trial trial;
  replace_file(trial.folder / "notes.txt", "text\n");
  expect_refused(trial, {}, {trial.folder / "notes.txt"}, 126, "notes.txt");
  expect_refused(trial, {}, {trial.folder.path()}, 126, trial.folder.path());
}

TEST(Refused, UnwritableJsonPath) {
  Trial trial;
  trial.json_path = trial.folder / "missing/profile.json";
  expect_refused(trial, {}, program("chain", 1), 2, trial.json_path);
}

TEST(Refused, UnwritableSvgPath) {
  const Trial trial;
  const std::string svg_path = trial.folder / "missing/roofline.svg";
  expect_refused(trial, {"--svg", svg_path}, program("chain", 1), 2, svg_path);
}

TEST(Refused, ForbiddenPtrace) {
  const Trial trial{.wrapper = {program_path("forbid"), "ptrace"}};
  expect_refused(trial, {"--sampler", "ptrace"}, program("chain", 1), 2, "ptrace");
  require_counting();
  expect_refused(trial, {}, program("chain", 1), 2, "ptrace");
}

TEST(Refused, ForbiddenPerfWhenAskedForByName) {
  const Trial trial{.wrapper = {program_path("forbid"), "perf_event_open"}};
  expect_refused(trial, {"--sampler", "perf"}, program("chain", 1), 2, "perf_event_open");
}

TEST(Refused, DamagedOrNewerProfile) {
  const Trial trial;
  trial.time(program("chain", chain_length));
  const std::string saved = try_read_file(trial.json_path).value();
  const Command report{trial.rafter, "report", trial.json_path};

  replace_file(trial.json_path, saved.substr(0, saved.size() / 2));
  expect_cause_and_remedy(run(report), 2, trial.json_path);

  const size_t version_start = saved.find_first_of("0123456789", saved.find("\"version\""));
  replace_file(trial.json_path, std::string(saved).insert(version_start, "99"));
  expect_cause_and_remedy(run(report), 2, "newer");
}

void expect_report_of_what_was_timed(const Profiled& profiled, int signal_number) {
  EXPECT_EQ(profiled.outcome.status, 128 + signal_number);
  EXPECT_EQ(profiled.profile.exit_status, 128 + signal_number);
  EXPECT_GE(hottest(profiled.profile).samples, 20U);
  EXPECT_THAT(profiled.outcome.output, HasSubstr(hottest(profiled.profile).place.function));
  EXPECT_NE(profiled.profile.total.no_counts_reason, std::nullopt);
}

TEST(CutShort, ByACrashIsReportedAndNotRunAgain) {
  const Profiled profiled = Trial().run(
      {"--exact"}, shell(R"(echo started >> "$RESULTS"; exec "$@")", program("crash", chain_length)));
  expect_report_of_what_was_timed(profiled, SIGSEGV);
  EXPECT_EQ(profiled.results.size(), 1U);
}

TEST(CutShort, ByCtrlCIsReportedAndNotRunAgain) {
  const Trial trial;
  const std::string id_path = trial.folder / "id";
  Process rafter(trial.command({"--exact"}, program("endless", chain_length, {id_path})));
  const pid_t id = await_process_id(rafter, id_path);
  kill(-rafter.id(), SIGINT);  // a terminal signals the whole group
  expect_report_of_what_was_timed(trial.finish(rafter.wait(60)), SIGINT);
  EXPECT_EQ(lines_of(try_read_file(id_path).value()).size(), 1U);
  EXPECT_TRUE(is_gone_soon(id));
}

TEST(TooShortToSample, IsToldSo) {
  const Profiled profiled = Trial().run({"--exact"}, program("chain", 1));
  EXPECT_EQ(profiled.outcome.status, 0);
  EXPECT_THAT(profiled.outcome.output + profiled.outcome.errors, HasSubstr("too short"));
  for (const Loop& loop : profiled.profile.loops) EXPECT_FALSE(loop.has_rate()) << loop.id;
}

}  // namespace
}  // namespace rafter::test
