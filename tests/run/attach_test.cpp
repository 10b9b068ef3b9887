// --pid: a process that was running before Rafter, and runs on after it.
#include <unistd.h>

#include <csignal>

#include "base/files.hpp"
#include "base/process_table.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

Command attach_to(const Server& server, const Command& options = {}) {
  return Command{"--pid", std::to_string(server.id)} + options;
}

pid_t tracer_of(pid_t id) { return std::stoi(status_field(id, "TracerPid").value()); }

void expect_as_it_was(Server& server) {
  EXPECT_TRUE(comes_true([&] { return tracer_of(server.id) == 0; }));
  const Outcome outcome = server.stop();
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_THAT(outcome.output, HasSubstr("code intact\nmappings intact\n"));
}

void expect_counts_by(const std::string& sampler) {
  require_counting();
  const Trial trial;
  Server server(trial);
  const Command by_sampler = sampler.empty() ? Command{} : Command{"--sampler", sampler};
  const auto [outcome, profile, results] =
      trial.run(attach_to(server, Command{"--duration", "0.6"} + by_sampler), {});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(profile.pid, server.id);
  EXPECT_EQ(profile.exit_status, std::nullopt);
  EXPECT_EQ(profile.command.front(), program_path("server"));
  const Work& work = work_of(only_loop_in(profile, "serve"));
  EXPECT_GT(work.flops(), work.instructions / 10);
  expect_as_it_was(server);
}

TEST(Attach, CountsAndLeavesTheProcessAsItWas) { expect_counts_by(""); }

TEST(Attach, WorksWithThePtraceSampler) { expect_counts_by("ptrace"); }

TEST(Attach, EndsAtCtrlCWithoutPassingItOn) {
  require_counting();
  const Trial trial;
  Server server(trial);
  Process rafter(trial.command(attach_to(server), {}));
  ASSERT_TRUE(comes_true([&] { return is_being_counted(server.id); }));
  kill(-rafter.id(), SIGINT);
  EXPECT_EQ(trial.finish(rafter.wait(60)).outcome.status, 0);
  expect_as_it_was(server);
}

TEST(Attach, EndsWithTheProcess) {
  require_counting();
  const Trial trial;
  Server server(trial);
  Process rafter(trial.command(attach_to(server), {}));
  ASSERT_TRUE(comes_true([&] { return is_being_counted(server.id); }));
  EXPECT_EQ(server.stop().status, 0);
  EXPECT_EQ(trial.finish(rafter.wait(60)).profile.exit_status, 0);
}

TEST(Attach, RestoresTheProcessEvenIfRafterIsKilled) {
  require_counting();
  const Trial trial;
  Server server(trial);
  Process rafter(trial.command(attach_to(server), {}));
  ASSERT_TRUE(comes_true([&] { return is_being_counted(server.id); }));
  kill(-rafter.id(), SIGKILL);
  expect_as_it_was(server);
}

TEST(Attach, LeavesAWorkingProcessEvenIfTheTracerItselfIsKilled) {
  require_counting();
  const Trial trial;
  Server server(trial);
  Process rafter(trial.command(attach_to(server), {}));
  ASSERT_TRUE(comes_true([&] { return is_being_counted(server.id); }));
  usleep(200'000);  // past the first switch, in which Rafter borrows a thread's registers
  kill(tracer_of(server.id), SIGKILL);
  EXPECT_FALSE(server.process.ends_within(0.2));
  EXPECT_EQ(server.stop().status, 0);
}

void expect_one_line(const Command& command, const std::string& cause) {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(lines_of(outcome.errors), testing::ElementsAre(HasSubstr(cause)));
}

TEST(Attach, SaysThatAProcessIsGone) {
  const Trial trial;
  Server server(trial);
  server.stop();
  expect_one_line(trial.command(attach_to(server), {}), "is gone");
}

TEST(Attach, SaysThatAProcessIsTracedAlready) {
  const Trial trial;
  Server server(trial, Command{});
  expect_one_line(trial.command(attach_to(server), {}), "already being traced");
  EXPECT_EQ(server.stop().status, 0);
}

TEST(Attach, SaysThatAProcessIsSomeoneElses) {
  if (geteuid() != 0) skip("only root can start a process as one user and Rafter as another");
  const Trial trial;
  const Server server(trial);
  std::filesystem::copy(RAFTER_COMMAND, trial.folder / "rafter");
  std::filesystem::permissions(trial.folder.path(), std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  expect_one_line(
      Command{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", trial.folder / "rafter", "run"} +
          attach_to(server),
      "belongs to another user, root");
}

}  // namespace
}  // namespace rafter::test
