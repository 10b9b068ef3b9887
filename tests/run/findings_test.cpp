// The evidence that real programs give. Whether it leads to advice depends on speed, which `./dev bench
// advice` tries.
#include "run/trial.hpp"
#include "support/examples.hpp"

namespace rafter::test {
namespace {

Profile profile_of_example(const std::string& folder) {
  require_counting();
  const std::vector<Example> all = examples();
  const Example& example = *std::ranges::find(all, folder, &Example::folder);
  if (const auto reason = example.why_unavailable()) skip(*reason);
  Trial trial;
  // On a busy machine, a thread that spins keeps the one that it waits for from running.
  trial.wrapper = Command{"env", "OMP_WAIT_POLICY=passive"} + example.environment();
  const Profiled profiled = trial.run({}, example.slow());
  EXPECT_EQ(profiled.outcome.status, 0) << profiled.outcome.errors;
  return profiled.profile;
}

InnerLoop inner_loop_of_example(const std::string& folder) {
  return hottest(profile_of_example(folder)).inner_loops.at(0);
}

TEST(Evidence, OfASumIsItsChainOfAdditions) {
  const InnerLoop loop = inner_loop_of_example("dependency-chain");
  const Chain chain = loop.chain.value();
  EXPECT_TRUE(chain.is_reduction);
  EXPECT_EQ(chain.line, 9);
  EXPECT_GE(chain.adds + chain.fmas, 1);
  EXPECT_EQ(loop.scattered_accesses + loop.chased_loads + loop.stores, 0);
}

TEST(Evidence, OfUnfusedCodeIsItsPairs) {
  const InnerLoop loop = inner_loop_of_example("no-fma");
  EXPECT_EQ(loop.flops, 64);
  EXPECT_EQ(2 * loop.fusable_multiplies, loop.arithmetic);
  EXPECT_FALSE(loop.chain.value().is_reduction);
}

TEST(Evidence, OfDivisionsIsThatTheirDivisorsStay) {
  const InnerLoop loop = inner_loop_of_example("division");
  EXPECT_GE(loop.divisions, 2);
  EXPECT_EQ(loop.invariant_divisions, loop.divisions);
  EXPECT_EQ(loop.chain, std::nullopt);
}

TEST(Evidence, PageFaultsGoToTheLoopThatTouchesThePages) {
  const Profile profile = profile_of_example("page-faults");
  if (profile.sampler != SamplerKind::perf)
    skip("page faults are sampled by perf events, which are forbidden here");
  const auto faults = static_cast<double>(other_row(profile, OtherKind::kernel).page_faults.value());
  if (faults < 100'000) skip("the system gives huge pages unasked");
  EXPECT_NEAR(static_cast<double>(only_loop_in(profile, "fill").page_faults.value()) / faults, 1, 0.3);
}

TEST(Evidence, ASerialLoopHasOneThreadAndAParallelOneTwo) {
  const Profile profile = profile_of_example("serial");
  EXPECT_EQ(only_loop_in(profile, "equation_of_state").thread_spread.value().count, 1);
  EXPECT_EQ(only_loop_in(profile, "compress").thread_spread.value().count, 2);
}

}  // namespace
}  // namespace rafter::test
