#include "profile/rows/sample_log.hpp"

#include <gtest/gtest.h>

namespace rafter::profile {

TEST(SampleLog, StaysWithinItsLimitsAndLosesNoTime) {
  constexpr SampleLog::Limits limits{.stacks = 50, .moments = 2000, .register_samples = 100};
  constexpr uint64_t samples = 100'000, sampled_instructions = 10;
  SampleLog log(limits);
  for (uint64_t i = 0; i < samples; ++i) {
    const Sample sample{
        .time_seconds = 1e-3 * static_cast<double>(i), .seconds = 1e-3, .registers = {.pc = i}};
    log.add(sample, Stack{{{nullptr, i % sampled_instructions}, {nullptr, i}, {nullptr, i}}, true});
  }

  EXPECT_LE(log.stacks().size(), 2 * limits.stacks + sampled_instructions);
  uint64_t in_stacks = 0;
  for (const SampleLog::StackTotal& total : log.stacks()) in_stacks += total.samples;
  EXPECT_EQ(in_stacks, samples);
  EXPECT_NEAR(log.seconds(), 100, 1e-6);

  EXPECT_LE(log.moments().size(), limits.moments);
  EXPECT_GT(log.moments().size(), limits.moments / 4);
  EXPECT_LT(log.moments().front().time_seconds, 1);
  EXPECT_GT(log.moments().back().time_seconds, 90);

  ASSERT_EQ(log.register_samples().size(), limits.register_samples);
  const auto late = std::ranges::count_if(log.register_samples(),
                                          [](const auto& kept) { return kept.registers.pc >= samples / 2; });
  EXPECT_NEAR(static_cast<double>(late), 50, 20);
}

}  // namespace rafter::profile
