// Toward signals and the shell, Rafter and its program are to be one process.
#include <unistd.h>

#include <csignal>

#include "base/process_table.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

// Its state, and its user time.
std::pair<char, uint64_t> activity_of(pid_t id) {
  const TaskStat stat(id);
  return {stat.state(), stat.field(14)};
}

TEST(Signals, ToRafterReachTheProgram) {
  const Trial trial;
  Server server(trial, Command{});
  for (const int number : {SIGUSR1, SIGXCPU, SIGRTMIN, SIGRTMIN}) kill(server.process.id(), number);
  usleep(500'000);
  EXPECT_THAT(server.stop().output, HasSubstr("signals 1 1 2\n"));
}

TEST(Signals, ToTheWholeJobReachTheProgramOnce) {
  const Trial trial;
  Server server(trial, Command{});
  kill(-server.process.id(), SIGRTMIN);
  usleep(500'000);
  EXPECT_THAT(server.stop().output, HasSubstr("signals 0 0 1\n"));
}

TEST(Signals, TakenWithoutAHandlerArriveOnceToo) {
  require_counting();
  const Trial trial;
  Server server(trial, Command{});
  ASSERT_TRUE(comes_true([&] { return is_being_counted(server.id); }));
  for (const int target : {-1, 1}) {
    usleep(400'000);
    for (const int number : {SIGRTMIN + 1, SIGRTMIN + 2}) kill(target * server.process.id(), number);
  }
  usleep(500'000);
  EXPECT_THAT(server.stop().output, HasSubstr("taken 2 2\n"));
}

// `target` is 1 for Rafter alone, and -1 for its process group, as from a terminal.
void expect_stop_and_continue(int target, const Command& options) {
  const Trial trial;
  Server server(trial, options);
  const pid_t rafter = server.process.id();
  for (int round = 0; round < 2; ++round) {
    usleep(100'000);
    kill(target * rafter, SIGTSTP);
    ASSERT_TRUE(comes_true([&] { return activity_of(rafter).first == 'T'; }));
    const uint64_t used = activity_of(server.id).second;
    usleep(100'000);
    EXPECT_EQ(activity_of(server.id).second, used) << "a thread runs on";
    kill(target * rafter, SIGCONT);
    ASSERT_TRUE(comes_true([&] { return activity_of(server.id).second != used; }));
  }
  EXPECT_EQ(trial.finish(server.stop()).outcome.status, 0);
}

TEST(CtrlZ, StopsEveryThreadAndThenRafter) { expect_stop_and_continue(-1, {}); }

TEST(CtrlZ, ToRafterAloneStopsTheProgramToo) { expect_stop_and_continue(1, {}); }

TEST(CtrlZ, WorksWithThePtraceSampler) { expect_stop_and_continue(-1, {"--sampler", "ptrace"}); }

TEST(CtrlZ, WorksWithoutTracing) { expect_stop_and_continue(-1, {"--time-only"}); }

}  // namespace
}  // namespace rafter::test
