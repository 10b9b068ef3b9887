// The profiler and the kernels' cost models know nothing of each other, and must agree.
#include <fmt/core.h>

#include "kernels/dense/gemm_cost.hpp"
#include "kernels/diffusion/cost.hpp"
#include "kernels/diffusion/simd.hpp"
#include "ladder/timing.hpp"
#include "rafter/array.hpp"
#include "rafter/dense.hpp"
#include "run/trial.hpp"

namespace rafter::test {
namespace {

// Only functions that are sampled are counted, and the copying ones have a twentieth of the time.
size_t calls_for_samples(const std::function<void()>& call) {
  constexpr double enough_seconds = 0.2;
  const ladder::Timed timed{call};
  return static_cast<size_t>(std::ceil(
      enough_seconds / std::ranges::min(ladder::time_in_turns({&timed, 1}, {.most_rounds = 2})[0])));
}

// The tuned kernels size their blocks to the real L1 and L2. A small L3 keeps the problems small.
class KernelCosts : public testing::Test {
 protected:
  void SetUp() override {
    require_counting();
#ifdef __SANITIZE_ADDRESS__
    skip("the sanitizer adds accesses of its own");
#endif
    ladder::use_threads(1);
  }

  // An odd order, whose rows spread over all cache sets, for a matrix of that many times L3.
  size_t order_for(double times) const {
    return static_cast<size_t>(std::sqrt(times * caches[2].bytes / sizeof(double))) | 1;
  }

  // `cost` is that of one of `calls`.
  void expect_cost(const Command& rung, size_t order, size_t repeats, const ladder::Cost& cost,
                   size_t calls) const {
    Trial trial;
    trial.wrapper = {"env", "OMP_NUM_THREADS=1"};
    const std::string sizes =
        fmt::format("{}:8,{}:16,{}:16", caches[0].bytes, caches[1].bytes, caches[2].bytes);
    const Profiled run = trial.run(
        {"--exact", "--full-trace", "--caches", sizes},
        Command{RAFTER_KERNEL_RUNG} + rung + Command{std::to_string(order), std::to_string(repeats)});
    ASSERT_EQ(run.outcome.status, 0) << run.outcome.errors;
    const auto per_call = [&](uint64_t count) {
      return static_cast<double>(count) / static_cast<double>(calls);
    };
    EXPECT_NEAR(per_call(total_flops(run.profile)) / cost.flops, 1, 0.02) << run.outcome.output;
    for (const ladder::Cache& cache : caches) {
      uint64_t bytes = 0;
      for (const Loop& loop : run.profile.loops)
        bytes += loop.traffic ? loop.traffic->bytes(cache.behind) : 0;
      EXPECT_NEAR(per_call(bytes) / static_cast<double>(cost.traffic_at(cache.behind).bytes()), 1, 0.15)
          << "level " << static_cast<int>(cache.behind);
    }
  }

  const kernels::CacheSizes real = kernels::cache_sizes();
  const std::vector<ladder::Cache> caches{
      {Level::l1, Level::l2, static_cast<double>(real.first_bytes)},
      {Level::l2, Level::l3, static_cast<double>(real.second_bytes)},
      {Level::l3, Level::dram, 2.0 * static_cast<double>(real.second_bytes)}};
  const Diffusion diffusion{.dt = 0.2};
};

TEST_F(KernelCosts, OfNaiveDiffusion) {
  constexpr size_t order = 2501, steps = 1;
  const kernels::DiffusionCosts costs{order, order, sizeof(double), diffusion, caches};
  expect_cost({"naive", "diffusion"}, order, steps, costs.by_rows(order), steps);
}

TEST_F(KernelCosts, OfTunedDiffusion) {
  constexpr size_t order = 2001, steps_in_pass = kernels::wavefront_stages / 2;
  Array<double> u(order * order);
  const size_t steps = steps_in_pass * calls_for_samples([&] {
                         diffuse({u, order, order}, {.dt = 0.2, .steps = steps_in_pass});
                       });
  const kernels::DiffusionCosts costs{order, order, sizeof(double), diffusion, caches};
  const kernels::Wavefront plan = kernels::wavefront_for<double>(order, order, diffusion, steps);
  expect_cost({"tuned", "diffusion"}, order, steps,
              costs.by_wavefront(plan, kernels::diffusion_loops<double>().lanes), steps);
}

TEST_F(KernelCosts, OfNaiveGemm) {
  const size_t order = std::max<size_t>(order_for(3), 1101), rows = 16;
  expect_cost({"naive", "gemm"}, order, rows,
              kernels::GemmCosts{rows, order, order, sizeof(double), caches}.by_dots(), 1);
}

TEST_F(KernelCosts, OfTunedGemm) {
  const size_t order = std::max<size_t>(order_for(3), 1101);
  const kernels::GemmCosts costs{order, order, order, sizeof(double), caches};
  Array<double> a(order * order), c(order * order);
  const size_t calls =
      calls_for_samples([&] { gemm(1, {a, order, order}, {a, order, order}, 0, {c, order, order}); });
  expect_cost({"tuned", "gemm"}, order, calls,
              costs.by_tiles(kernels::gemm_loops<double>().blocks_for(order, order, order)), calls);
}

}  // namespace
}  // namespace rafter::test
