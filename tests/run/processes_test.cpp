// Programs that start, become, stop and outlive others.
#include <csignal>

#include "run/trial.hpp"

namespace rafter::test {
namespace {

constexpr uint64_t process_iterations = 60'000'000;

TEST(Processes, ForkedChildDoesNotRepeatItsParentsCounts) {
  EXPECT_EQ(total_flops(count(program("fork", process_iterations))), 3 * process_iterations);
}

TEST(Processes, VforkAndSystemLeaveTheCountsAlone) {
  EXPECT_EQ(total_flops(count(program("vfork", process_iterations))), 3 * process_iterations);
}

TEST(Processes, WorkBeforeAndAfterExecIsCounted) {
  const Profile profile = count(program("exec", process_iterations, program("chain", chain_length)));
  EXPECT_EQ(total_flops(profile), process_iterations + chain_length);
}

TEST(Processes, ChildMayStopAndBeContinued) {
  EXPECT_EQ(total_flops(count(program("job_control", process_iterations))), 2 * process_iterations);
}

TEST(Processes, ThatAScriptStartsShareTheirRows) {
  const Profile profile = count(shell(R"("$@"; "$@" & "$@"; wait)", program("chain", process_iterations)));
  EXPECT_EQ(work_of(only_loop_in(profile, "kernel")).flops(), 3 * process_iterations);
}

TEST(Processes, OfTwoFilesWithOneNameHaveRowsOfTheirOwn) {
  const Trial trial;
  const Command chain = program("chain", process_iterations);
  // A copy of the same length would pass for the same program.
  const Profile profile = trial.count(
      shell(R"(cp "$2" "$1"; echo >> "$1"; "$1" "$3"; "$2" "$3")", Command{trial.folder / "chain"} + chain));
  ASSERT_GE(profile.loops.size(), 2);
  EXPECT_NE(profile.loops[0].id, profile.loops[1].id);
  for (const Loop& loop : {profile.loops[0], profile.loops[1]})
    EXPECT_EQ(work_of(loop).flops(), process_iterations);
}

TEST(Processes, ExitStatusIsTheProgramsOwn) {
  const Profiled profiled =
      Trial().run({"--exact"}, shell(R"("$@"; exit 3)", program("chain", chain_length)));
  EXPECT_EQ(profiled.outcome.status, 3);
  EXPECT_EQ(profiled.profile.exit_status, 3);
  EXPECT_EQ(hottest(profiled.profile).place.function, "kernel");
}

// Sends a signal to Rafter alone while a program that would run for minutes is in its hot loop.
void expect_no_process_left(int signal_number, bool in_second_run, const Command& options) {
  const Trial trial;
  const std::string id_path = trial.folder / "id";
  const Command endless = program("endless", chain_length, {id_path});
  const Command short_at_first = shell(R"(if mkdir "$3.ran"; then "$1" "$2"; else "$@"; fi)", endless);
  Process rafter(trial.command(options, in_second_run ? short_at_first : endless));
  const pid_t id = await_process_id(rafter, id_path);
  kill(rafter.id(), signal_number);
  EXPECT_EQ(rafter.wait(60).status, 128 + signal_number);
  EXPECT_TRUE(is_gone_soon(id));
}

TEST(NoProcessIsLeft, WhenRafterIsTerminated) { expect_no_process_left(SIGTERM, false, {"--exact"}); }

TEST(NoProcessIsLeft, WhenRafterIsKilledWhileTiming) { expect_no_process_left(SIGKILL, false, {"--exact"}); }

TEST(NoProcessIsLeft, WhenRafterIsKilledWhileSamplingByPtrace) {
  expect_no_process_left(SIGKILL, false, {"--exact", "--sampler", "ptrace"});
}

TEST(NoProcessIsLeft, WhenRafterIsKilledWhileCounting) {
  require_counting();
  expect_no_process_left(SIGKILL, true, {"--exact"});
}

}  // namespace
}  // namespace rafter::test
