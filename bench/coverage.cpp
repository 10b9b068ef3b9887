#include "frame/benchmark.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

void measure_coverage(const Record& record) {
  for (const Workload& workload : {numpy_product(), xz(), tiny_function(), openmp_loops(2)}) {
    record({.case_name = workload.name,
            .threads = workload.threads,
            .peer = "all user-mode time",
            .unit = "%",
            .measured = compare(100 * counted_profile_of(workload).total.coverage.value(), 100),
            .goal = Goal::at_least(0.98)});
  }
}

const Registration coverage_benchmark("coverage", "the share of user-mode time whose code was counted",
                                      measure_coverage);

}  // namespace
}  // namespace rafter::bench
