// Patches programs while their threads are inside the hot code.

#include <fcntl.h>
#include <gtest/gtest.h>

#include "base/files.hpp"
#include "profile/counting/counted_run.hpp"
#include "profile/rows/timed_code.hpp"
#include "support/profiling.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::profile {
namespace {

class LivePatching : public testing::Test {
 protected:
  WatchedRun start(const std::string& output_name) {
    output_ = FileDescriptor(open((folder_ / output_name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    return {command_, {.output = output_.get()}, signals_};
  }

  uint64_t flops_counted(const CountRequest& request, const std::string& output_name) {
    WatchedRun run = start(output_name);
    const CountedRun counted = run_counted(run, request, sampler_, modules_, [](double) {});
    EXPECT_EQ(counted.outcome.exit.status(), 0);
    EXPECT_EQ(try_read_file(folder_ / output_name), try_read_file(folder_ / "plain"));
    uint64_t flops = 0;
    for (const FunctionCounts& counts : counted.counts.functions) {
      for (const auto& [row, work] : counts.work) flops += work.flops();
    }
    return flops;
  }

  void expect_the_rest_to_be_counted(const std::string& program, uint64_t iterations) {
    command_ = support::program_command(program, iterations);
    SampleLog log;
    {
      WatchedRun plain = start("plain");
      sampler_ = plain.sample(std::nullopt, true, modules_, log);
      plain.run();
    }
    TimedCode code(log);
    CountRequest request = choose_what_to_count(code);
    const uint64_t all = flops_counted(request, "whole");
    request.start_after_seconds = 0.05;
    const uint64_t rest = flops_counted(request, "rest");
    EXPECT_GT(rest, 0U);
    EXPECT_LE(rest, all);
  }

 private:
  support::ScratchFolder folder_;
  std::vector<std::string> command_;
  FileDescriptor output_;
  SignalWatch signals_;
  ModuleSet modules_;
  SamplerKind sampler_ = SamplerKind::perf;
};

}  // namespace

TEST_F(LivePatching, MovesAThreadThatNeverLeavesItsLoop) {
  expect_the_rest_to_be_counted("chain", 500'000'000);
}

TEST_F(LivePatching, MovesEveryThread) { expect_the_rest_to_be_counted("pthreads", 2'000'000'000); }

TEST_F(LivePatching, CatchesAThreadThatIsInACallee) {
  expect_the_rest_to_be_counted("shared_exp", 40'000'000);
}

}  // namespace rafter::profile
