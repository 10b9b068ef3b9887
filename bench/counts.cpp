#include <vector>

#include "frame/benchmark.hpp"
#include "support/profiling.hpp"
#include "workloads.hpp"

namespace rafter::bench {
namespace {

void compare_counts(const Record& record) {
  const auto add = [&](const std::string& name, const char* unit, double counted, double known,
                       double error) {
    record({.case_name = name,
            .peer = "the formula",
            .unit = unit,
            .measured = compare(counted / 1e9, known / 1e9),
            .goal = Goal::within(error)});
  };

  const Workload triad = triad_in_l1();
  const Work work = counted_profile_of(triad).loops.at(0).work.value();
  constexpr double triad_bytes_per_flop = 24.0 / 2;
  add(triad.name + ", FLOPs", "GFLOP", work.flops(), triad.flops, 0);
  add(triad.name + ", core bytes", "GB", work.core_bytes(), triad_bytes_per_flop * triad.flops, 0);

  std::vector multiplications{dgemm(), numpy_product()};
  if (support::processor_has("avx2")) multiplications.push_back(dgemm_haswell());
  for (const Workload& product : multiplications) {
    add(product.name, "GFLOP", counted_profile_of(product).total.work->flops(), product.flops, 0.01);
  }
}

const Registration counts_benchmark("counts", "counted work against what the formula gives", compare_counts);

}  // namespace
}  // namespace rafter::bench
