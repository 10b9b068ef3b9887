#include "frame/benchmark.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

constexpr int counting_rounds = 7;

void compare_counting_pass(const Record& record) {
  const auto add = [&](const Workload& workload, double most_slowdown) {
    const auto counted = [&] {
      const Totals total = profile_of(workload, {"--exact", "--no-traffic"}).total;
      if (!total.counting_seconds) throw Skipped(*total.no_counts_reason);
      return *total.counting_seconds;
    };
    record({.case_name = workload.name,
            .peer = "a plain run",
            .unit = "s",
            .measured = interleave(counting_rounds, counted, [&] { return plain_seconds(workload); }),
            .goal = Goal::at_most(most_slowdown)});
  };
  for (const Workload& workload :
       {triad_in_l1(), short_inner_loop(), branchy_loop(), triad_in_dram(), dgemm()}) {
    add(workload, 1.3);
  }
  add(tiny_function(), 3);
}

const Registration counting_pass_benchmark("counting", "the counting pass against a plain run",
                                           compare_counting_pass);

}  // namespace
}  // namespace rafter::bench
