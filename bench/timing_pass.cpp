#include "frame/benchmark.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr int timing_rounds = 7;

void compare_timing_pass(const Record& record) {
  const auto add = [&](const Workload& workload, const std::string& sampler, double most_slowdown) {
    const auto sampled = [&] {
      return profile_of(workload, {"--time-only", "--sampler", sampler}).total.seconds;
    };
    record({.case_name = workload.name + ", " + sampler,
            .threads = workload.threads,
            .peer = "a plain run",
            .unit = "s",
            .measured = interleave(timing_rounds, sampled, [&] { return plain_seconds(workload); }),
            .goal = Goal::at_most(most_slowdown)});
  };
  // Its dependent additions take the same time whatever a neighbour does to the caches, so a slow-down of
  // 1% stands out from the noise.
  for (const int threads : {1, 2}) add(openmp_loops(threads), "ptrace", 1.10);
  for (const int threads : {1, 2}) add(openmp_loops(threads), "perf", 1.03);
}

const Registration timing_pass_benchmark("timing", "the timing pass against a plain run",
                                         compare_timing_pass);

}  // namespace
}  // namespace rafter::bench
