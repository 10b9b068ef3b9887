#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "probe/cpu/buffer.hpp"
#include "probe/cpu/compute_kernels.hpp"
#include "probe/cpu/latency.hpp"
#include "probe/cpu/memory_kernels.hpp"
#include "probe/cpu/memory_tasks.hpp"
#include "schema/names.hpp"

namespace rafter::probe {
namespace {

// Runs once for each instruction set that this processor has.
class Kernels : public testing::TestWithParam<int64_t> {
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

INSTANTIATE_TEST_SUITE_P(, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

double expected_store(Pattern pattern, double factor, double a, double b, double c) {
  const std::string_view name = name_of(pattern);
  if (name.starts_with("store")) return factor;
  if (name.starts_with("update")) return factor * a;
  if (name.starts_with("copy")) return b;
  if (name.starts_with("scale")) return factor * b;
  if (name.starts_with("add")) return b + c;
  if (name.starts_with("triad")) return b + factor * c;
  return a;
}

}  // namespace

TEST_P(Kernels, DoTheFmasAndTheChainedAddsThatTheyClaim) {
  constexpr int iterations = 37;
  for (const ComputeKernel& kernel : compute_kernels()) {
    const double flops = iterations * kernel.flops_per_iteration;
    const double sum = kernel.run(iterations);
    if (kernel.kind == ComputeKind::chain) {
      EXPECT_EQ(flops, sum);
    } else if (kernel.kind == ComputeKind::fma) {
      EXPECT_EQ(flops, 2 * sum) << kernel.vector_bits;
    } else if (kernel.kind == ComputeKind::fma_add) {
      EXPECT_TRUE(flops == 2.5 * sum || flops == 3 * sum) << kernel.vector_bits;
    }
  }
}

TEST_P(Kernels, ReachTheWidestVectorsInBothPrecisions) {
  std::set<Precision> precisions;
  for (const ComputeKernel& kernel : compute_kernels()) {
    const int widest_bits = memory_kernels().vector_bits;
    if (kernel.vector_bits == widest_bits || widest_bits == 64) precisions.insert(kernel.precision);
  }
  EXPECT_EQ(precisions, (std::set{Precision::fp32, Precision::fp64}));
}

TEST_P(Kernels, ComputeTheirPatternAndWriteNothingElse) {
  const MemoryKernels kernels = memory_kernels();
  constexpr size_t spacing = 1024;
  const Buffer buffer(4 * spacing * sizeof(double));
  const std::span values(buffer.data(), 4 * spacing);
  const Arrays arrays{buffer.data(), spacing, 3 * kernels.block_elements, 3};
  for (const StreamKernel& kernel : kernels.streams) {
    std::iota(values.begin(), values.end(), 1);
    std::vector expected(values.begin(), values.end());
    for (int pass = 0; pass < 2; ++pass) {
      for (size_t i = 0; i < arrays.length; ++i) {
        expected[i] =
            expected_store(kernel.pattern, 3, expected[i], values[i + spacing], values[i + 2 * spacing]);
      }
    }
    kernel.run(arrays, 2);
    EXPECT_TRUE(std::ranges::equal(values, expected)) << name_of(kernel.pattern);
  }
}

TEST_P(Kernels, AStreamingTaskReportsTheBytesThatItWroteAndMovesOn) {
  const MemoryKernels kernels = memory_kernels();
  LongBuffer source{Buffer(4 * mebibyte)};
  const Task task = streaming_task(
      *std::ranges::find(kernels.streams, Pattern::store, &StreamKernel::pattern), kernels, source, 0);
  const double bytes = task.step() + task.step();
  const std::span values(source.buffer.data(), source.buffer.bytes() / sizeof(double));
  EXPECT_EQ(bytes, std::ranges::count(values, 1.0) * sizeof(double));
  task.step();
  EXPECT_EQ(bytes, std::ranges::count(values, 1.0) * sizeof(double)) << "it should have wrapped round";
}

TEST(ScatteredLines, AreEachVisitedOnce) {
  constexpr size_t count = 4096;
  std::set<size_t> lines;
  for (size_t visit = 0; visit < count; ++visit) lines.insert(scattered_line(visit, count));
  EXPECT_EQ(lines.size(), count);
  EXPECT_EQ(*lines.rbegin(), count - 1);
}

TEST(PointerChase, IsOneCycleThroughAllLines) {
  constexpr size_t lines = 1000;
  const Buffer buffer(lines * 64);
  void** const start = link_at_random(buffer.data(), lines, 64);
  size_t length = 1;
  const auto next = [](void** line) { return static_cast<void**>(*line); };
  for (void** line = next(start); line != start && length <= lines; line = next(line)) ++length;
  EXPECT_EQ(length, lines);
}

}  // namespace rafter::probe
