#include "frame/benchmark.hpp"
#include "schema/rates.hpp"
#include "support/profiling.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

Workload marked_triads(const std::string& build, uint64_t calls, uint64_t length) {
  return {.command = support::program_command(build, calls, {std::to_string(length)})};
}

double own_gflops(const Workload& workload) {
  const std::string output = run_plainly(workload).output;
  return std::stod(output.substr(output.find(' ')));
}

void compare_cost_outside(const Record& record) {
  constexpr int rounds = 21;
  for (const uint64_t length : {100, 1000}) {
    const auto nanoseconds_per_call = [&](const char* build) {
      return 2.0 * static_cast<double>(length) /
             own_gflops(marked_triads(build, 200'000'000 / length, length));
    };
    record({.case_name = "outside Rafter, around " + std::to_string(length) + " elements",
            .peer = "compiled away",
            .unit = "ns",
            .measured = interleave(
                rounds, [&] { return nanoseconds_per_call("timed_regions"); },
                [&] { return nanoseconds_per_call("timed_no_regions"); }),
            .goal = length < 1000 ? Goal::none() : Goal::at_most(1.01)});
  }
}

void compare_rates(const Record& record) {
  constexpr int rounds = 3;
  const std::pair<std::string, Workload> cases[] = {{"L2", marked_triads("timed_regions", 250'000, 16'000)},
                                                    {"DRAM", marked_triads("timed_regions", 80, 10'000'000)}};
  for (const auto& [level, workload] : cases) {
    for (const support::Command& options : {support::Command{"--time-only"}, support::Command{}}) {
      const auto in_region = [&] { return gflops(profile_of(workload, options).regions.at(0).row).value(); };
      record({.case_name = "triad in " + level + (options.empty() ? ", one run" : ", --time-only"),
              .peer = "its own timer",
              .unit = "GFLOP/s",
              .measured = interleave(rounds, in_region, [&] { return own_gflops(workload); }),
              .goal = Goal::within(0.1)});
    }
  }
}

void compare_regions(const Record& record) {
  compare_cost_outside(record);
  compare_rates(record);
}

const Registration regions_benchmark("regions",
                                     "regions' cost outside Rafter, and their rates against a plain run",
                                     compare_regions);

}  // namespace
}  // namespace rafter::bench
