// The rules about a row's instructions.
#include <cmath>

#include "diagnose/described_rows.hpp"

namespace rafter::diagnose {
namespace {

using enum FindingKind;

// Four FMAs on an element: 2 cycles at best.
constexpr InnerLoop polynomial{.instructions = 8, .flops = 8, .arithmetic = 4, .loads = 1, .stores = 1};
constexpr InnerLoop summing{.instructions = 3,
                            .flops = 1,
                            .arithmetic = 1,
                            .loads = 1,
                            .chain = Chain{.line = 14, .adds = 1, .is_reduction = true}};

TEST(ScalarCode, GainsItsLanesWhereNothingElseLimitsIt) {
  const Finding finding = finding_in(row_of(polynomial, 3), scalar_code);
  EXPECT_NEAR(finding.speedup, 4, 0.01);
  EXPECT_NEAR(finding.saved_seconds, 0.75, 0.01);
  EXPECT_THAT(finding.message, AllOf(HasSubstr("solver.c:13 does 8.00 GFLOP"), HasSubstr("#pragma omp simd`"),
                                     HasSubstr("Expect 4.0x.")));
}

TEST(ScalarCode, GainsNoMoreThanItsTrafficAllows) {
  Loop loop = row_of(polynomial, 4, 64, large);
  // Half a second at the 24 GB/s of a copy.
  loop.traffic = {{{Level::dram, {12'000'000'000}}}, 1};
  EXPECT_NEAR(finding_in(loop, scalar_code).speedup, 1.93, 0.05);
  loop.traffic = {{{Level::dram, {23'000'000'000}}}, 1};
  EXPECT_FALSE(gets(loop, scalar_code));
}

TEST(ScalarCode, IsNotBlamedWhereVectorsCannotHelp) {
  const auto gets_it = [](auto change) { return gets(row_of(but(polynomial, change), 3), scalar_code); };
  EXPECT_FALSE(gets_it([](InnerLoop& inner) { inner.scattered_accesses = 1; }));
  EXPECT_FALSE(gets_it([](InnerLoop& inner) { inner.branches = 1; }));
  EXPECT_FALSE(gets_it([](InnerLoop& inner) { inner.chain = Chain{.others = 1}; }));
  EXPECT_FALSE(gets(row_of(polynomial, 30), scalar_code)) << "something else takes its time";
  Loop brief = row_of(polynomial, 3);
  brief.streams = {{.stride_bytes = 8, .run_accesses = 3}};
  EXPECT_FALSE(gets(brief, scalar_code));
}

TEST(ScalarCode, SpeaksFortranToFortran) {
  Loop loop = row_of(polynomial, 3);
  loop.place.file = "/src/solver.F90";
  EXPECT_THAT(finding_in(loop, scalar_code).message, HasSubstr("`!$omp simd`"));
}

TEST(ScalarCode, KnowsUnoptimisedCode) {
  const InnerLoop plain{.instructions = 29,
                        .flops = 2,
                        .arithmetic = 2,
                        .loads = 10,
                        .stores = 2,
                        .fixed_accesses = 9,
                        .scattered_accesses = 3,
                        .chain = Chain{.loads = 1, .others = 1}};
  EXPECT_THAT(finding_in(row_of(plain, 9), scalar_code).message, HasSubstr("unoptimised"));
  EXPECT_FALSE(gets(row_of(but(plain, [](InnerLoop& inner) { inner.chain->loads = 0; }), 9), scalar_code));
}

TEST(NarrowVectors, GainsTheRatioOfTheWidths) {
  const auto wide = [](int lanes) {
    return but(polynomial, [&](InnerLoop& inner) { inner.flops *= lanes; });
  };
  const Finding finding = finding_in(row_of(wide(2), 3, 128), narrow_vectors);
  EXPECT_NEAR(finding.speedup, 2, 0.01);
  EXPECT_THAT(finding.message, HasSubstr("128-bit vectors where this processor has 256"));
  EXPECT_FALSE(gets(row_of(wide(4), 3, 256), narrow_vectors));
  EXPECT_FALSE(gets(row_of(polynomial, 3), narrow_vectors));
  EXPECT_FALSE(gets(row_of(wide(2), 6, 128, large), narrow_vectors)) << "it is at the DRAM roof";
}

TEST(NarrowVectors, AreNoLossWhereWideOnesRunAsHalves) {
  Profile profile = profile_of({row_of(but(polynomial, [](InnerLoop& inner) { inner.flops = 16; }), 3, 128)});
  for (ComputeRoof& roof : profile.machine.compute) roof.gflops *= roof.vector_bits == 256 ? 0.51 : 1;
  EXPECT_FALSE(gets(profile, narrow_vectors));
}

constexpr InnerLoop unfused{.instructions = 18, .flops = 64, .arithmetic = 16, .fusable_multiplies = 8};

TEST(NoFma, HalvesTheArithmeticWhereThatIsTheLimit) {
  EXPECT_NEAR(finding_in(row_of(unfused, 8.5, 256), no_fma).speedup, 2, 0.05);
  EXPECT_FALSE(
      gets(row_of(but(unfused, [](InnerLoop& inner) { inner.fusable_multiplies = 1; }), 8.5, 256), no_fma));
}

TEST(NoFma, IsNoLossWithSeparateAddersOrWithoutFma) {
  Profile adders = profile_of({row_of(unfused, 5, 256)});
  for (ComputeRoof& roof : adders.machine.compute) roof.gflops *= roof.kind == ComputeKind::add ? 2 : 1;
  EXPECT_LT(finding_in(adders, no_fma).speedup, 1.25);
  Profile old = profile_of({row_of(unfused, 8.5, 256)});
  std::erase_if(old.machine.compute, [](const ComputeRoof& roof) { return roof.kind >= ComputeKind::fma; });
  EXPECT_FALSE(gets(old, no_fma));
}

TEST(DependencyChain, ASumGetsADirectiveInPlaceOfScalarCodesAdvice) {
  const Finding finding = finding_in(row_of(summing, 3), dependency_chain);
  EXPECT_NEAR(finding.speedup, 4, 0.01);
  EXPECT_THAT(finding.message, AllOf(HasSubstr("solver.c:14"), HasSubstr("3.00 of its 3.00 cycles"),
                                     HasSubstr("simd reduction")));
  EXPECT_FALSE(gets(row_of(summing, 3), scalar_code));
}

TEST(DependencyChain, ARecurrenceIsNotCalledASum) {
  const Loop loop = row_of(but(summing, [](InnerLoop& inner) { inner.chain->is_reduction = false; }), 3);
  EXPECT_THAT(finding_in(loop, dependency_chain).message, HasSubstr("independent recurrences"));
}

TEST(DependencyChain, IsNotBlamedForTimeThatItDoesNotExplain) {
  EXPECT_FALSE(gets(row_of(summing, 7), dependency_chain));
  EXPECT_FALSE(gets(row_of(summing, 1.2), dependency_chain)) << "short sums overlap";
  EXPECT_FALSE(
      gets(row_of(but(summing, [](InnerLoop& inner) { inner.chased_loads = 1; }), 3), dependency_chain));
}

constexpr InnerLoop dividing{.instructions = 6,
                             .flops = 2,
                             .arithmetic = 2,
                             .loads = 1,
                             .stores = 1,
                             .divisions = 2,
                             .invariant_divisions = 2};

TEST(Division, ByAnInvariantGivesWayToTheNextLimit) {
  const Finding finding = finding_in(row_of(dividing, 9), division);
  EXPECT_NEAR(finding.speedup, 9 / std::cbrt(2 + std::pow(6 / 4.5, 3)), 0.05);
  EXPECT_THAT(finding.message, HasSubstr("2 divisions by a value that the loop does not change"));
}

TEST(Division, OfWideVectorsIsFoundWithAWideOrANarrowDivider) {
  EXPECT_TRUE(gets(row_of(dividing, 8, 512), division));
  EXPECT_TRUE(gets(row_of(dividing, 18, 512), division));
  EXPECT_FALSE(gets(row_of(dividing, 18, 256), division));
}

TEST(Division, ThatRepeatsItsDivisorKeepsOne) {
  const Loop loop = row_of(
      but(dividing, [](InnerLoop& inner) { inner.invariant_divisions = 0, inner.repeated_divisions = 1; }),
      9);
  EXPECT_NEAR(finding_in(loop, division).speedup, 2, 0.01);
}

TEST(Division, ThatIsNeededOrHiddenGetsNoAdvice) {
  EXPECT_FALSE(
      gets(row_of(but(dividing, [](InnerLoop& inner) { inner.invariant_divisions = 0; }), 9), division));
  EXPECT_FALSE(gets(row_of(but(dividing, [](InnerLoop& inner) { inner.instructions = 45; }), 10), division));
  EXPECT_FALSE(gets(row_of(dividing, 25), division));
}

Loop calling(const std::string& function, int unseen_calls) {
  Loop loop = row_of(polynomial, 6);
  loop.inner_loops[0].calls = 1;
  loop.inner_loops[0].unseen_calls = unseen_calls;
  loop.callees = {{function, 0.8}};
  return loop;
}

TEST(CallInLoop, OfMathsNamesTheFunctionAsItsUserDoes) {
  EXPECT_THAT(finding_in(calling("__ieee754_exp_fma", 1), call_in_loop).message,
              HasSubstr("80% of its time in exp,"));
  EXPECT_NEAR(finding_in(calling("exp", 1), call_in_loop).speedup, 4 / 1.25, 0.01);
  EXPECT_NEAR(finding_in(calling("__sinf_fma", 1), call_in_loop).speedup, 8 / 1.25, 0.01);
}

TEST(CallInLoop, OfWhatHasNoVectorFormGetsNoAdvice) {
  for (const char* name : {"lgamma", "expand", "log_message", "_ZGVdN4v_exp_avx2"})
    EXPECT_FALSE(gets(calling(name, 1), call_in_loop)) << name;
  EXPECT_FALSE(gets(but(calling("exp", 1), [](Loop& loop) { loop.inner_loops[0].scattered_accesses = 1; }),
                    call_in_loop));
}

TEST(CallInLoop, OfASmallFunctionIsToBeInlined) {
  const Finding finding = finding_in(calling("weight", 0), call_in_loop);
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("calls weight in each of its 500 M iterations"), HasSubstr("inline")));
  EXPECT_GT(finding.speedup, 4);
  EXPECT_FALSE(gets(calling("weight", 0), scalar_code));
}

}  // namespace
}  // namespace rafter::diagnose
