// What a row is: which code it holds, what it is called, and what lies outside every loop.
#include <algorithm>

#include "run/trial.hpp"

namespace rafter::test {
namespace {

using testing::Contains;
using testing::Field;

void expect_inlined_kernels_apart(const std::string& name) {
  constexpr uint64_t steps = 400'000;
  const Profile profile = count(program(name, steps));
  const Loop& relax = only_loop_in(profile, "relax");
  const Loop& reflect = only_loop_in(profile, "reflect");
  EXPECT_EQ(work_of(relax).flops(), 3 * 1024 * steps);
  EXPECT_EQ(work_of(reflect).flops(), 1024 * steps);
  EXPECT_EQ(relax.place.line, line_of("rows/time_steps.c", "the relaxation"));
  EXPECT_EQ(reflect.place.line, line_of("rows/time_steps.c", "the reflection"));
}

TEST(Rows, KeepApartKernelsThatGccInlinedIntoOneLoop) { expect_inlined_kernels_apart("time_steps"); }
TEST(Rows, KeepApartKernelsThatClangInlinedIntoOneLoop) { expect_inlined_kernels_apart("time_steps_clang"); }

void expect_remainder_merged(const std::string& name) {
  require_feature("avx2");
  constexpr uint64_t sweeps = 15'000'000;
  constexpr uint64_t length = 23;
  const Profile profile = count(program(name, sweeps, {std::to_string(length)}));
  const Work& work = work_of(only_loop_in(profile, "triad"));
  EXPECT_EQ(work.flops(), 2 * length * sweeps);
  EXPECT_THAT(work.flops_by_class, Contains(testing::Key(FlopClass{Precision::fp64, 256})));
  EXPECT_THAT(work.flops_by_class, Contains(testing::Key(FlopClass{Precision::fp64, 64})));
}

TEST(Rows, MergeAVectorBodyWithItsRemainderLoop) { expect_remainder_merged("triad_avx2_clang"); }
TEST(Rows, MergeAVectorBodyWithItsUnrolledRemainder) { expect_remainder_merged("triad_avx2"); }

TEST(Rows, HoldAWholeNestAndNameItsCaller) {
  constexpr uint64_t repeats = 3000;
  const Profile profile = count(program("nest", repeats));
  const Loop& nest = only_loop_in(profile, "multiply");
  EXPECT_EQ(work_of(nest).flops(), 2 * 64 * 64 * 64 * repeats);
  EXPECT_EQ(nest.place.line, line_of("rows/nest.c", "the outermost loop"));
  EXPECT_THAT(nest.callers, Contains(Field(&Caller::place, Field(&SourcePlace::function, "kernel"))));
}

TEST(Rows, CoverTheAllocatorOfTheCLibrary) {
  EXPECT_GT(count(program("allocations", 1'500'000)).total.coverage, 0.95);
}

TEST(Rows, CoverTheVdso) { EXPECT_GT(count(program("clock_reads", 6'000'000)).total.coverage, 0.9); }

TEST(Rows, HoldACopyThatIsAllOfAParallelRegion) {
  constexpr uint64_t copies = 6000;
  EXPECT_GE(count(program("copying_region", copies)).total.work.value().store_bytes, copies << 20);
}

TEST(Rows, OfCodeWithNoLoopAreItsFunction) {
  constexpr int depth = 25;
  const Profile profile = count(program("recursion", 1, {std::to_string(depth)}));
  EXPECT_EQ(hottest(profile).kind, RowKind::function);
  EXPECT_EQ(hottest(profile).place.function, "walk");
  EXPECT_EQ(work_of(hottest(profile)).flops(), 4 * ((1U << depth) - 1));
}

constexpr uint64_t calls = 10'000'000;

// Returns the FLOPs of the loop that calls once per iteration.
uint64_t expect_callee_shared_one_to_three(const std::string& name, const std::string& callee) {
  const Profile profile = count(program(name, calls));
  const Loop& once = only_loop_in(profile, "once");
  const Loop& thrice = only_loop_in(profile, "thrice");
  EXPECT_EQ(work_of(thrice).flops(), 3 * work_of(once).flops());
  EXPECT_EQ(total_flops(profile), 4 * work_of(once).flops());
  EXPECT_THAT(once.callees, Contains(Field(&Callee::function, HasSubstr(callee))));
  EXPECT_THAT(thrice.callees, Contains(Field(&Callee::function, HasSubstr(callee))));
  EXPECT_GT(once.thread_seconds + thrice.thread_seconds, 0.8 * profile.total.thread_seconds);
  return work_of(once).flops();
}

TEST(Rows, AreEachChargedTheirOwnCallsOfOneFunction) {
  EXPECT_EQ(expect_callee_shared_one_to_three("shared_callee", "polynomial"), 7 * calls);
}

TEST(Rows, AreEachChargedTheirOwnCallsOfExp) {
  const uint64_t flops = expect_callee_shared_one_to_three("shared_exp", "exp");
  // The count depends on the C library, but no exp is right to 53 bits in fewer than 10.
  EXPECT_GT(flops, 10 * calls);
  EXPECT_EQ(flops % calls, 0U);
}

TEST(Rows, ComeLongestFirst) {
  const Profile profile = Trial().time(program("shared_callee", calls));
  ASSERT_GE(profile.loops.size(), 2U);
  EXPECT_TRUE(std::ranges::is_sorted(profile.loops, std::greater(), &Loop::seconds));
}

TEST(Rows, DoNotAbsorbPageFaults) {
  constexpr uint64_t pages = 100'000;
  const Profile profile = Trial().time(program("page_faults", pages));
  const OtherRow& kernel = other_row(profile, OtherKind::kernel);
  EXPECT_GE(kernel.page_faults, pages);
  EXPECT_LT(kernel.page_faults, 1.1 * pages);
  EXPECT_GT(kernel.thread_seconds, profile.total.thread_seconds / 2);
}

TEST(Rows, DoNotAbsorbSleep) {
  constexpr double asleep_seconds = 0.3;
  const Profile profile = Trial().time(program("sleep", chain_length));
  EXPECT_LT(hottest(profile).seconds, profile.total.seconds - 0.8 * asleep_seconds);
}

TEST(Rows, ArePlacedUnderARoofWithOrWithoutFlops) {
  for (const Command& command : {program("chain", chain_length), program("rep_strings", 4'000'000)}) {
    const Profile profile = count(command);
    ASSERT_TRUE(hottest(profile).placement) << command[0];
    EXPECT_GT(hottest(profile).placement->roof_fraction, 0) << command[0];
  }
}

}  // namespace
}  // namespace rafter::test
