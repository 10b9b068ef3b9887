// Which rows get findings, and in what order.
#include "diagnose/described_rows.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {
namespace {

Loop divider_bound_row() {
  return row_of({.instructions = 6,
                 .flops = 2,
                 .arithmetic = 2,
                 .loads = 1,
                 .stores = 1,
                 .divisions = 2,
                 .invariant_divisions = 2},
                9);
}

TEST(AtRoof, SaysWhatAloneCanHelp) {
  const Finding product =
      finding_in(sample_loop("f", {.gflops = 90, .concurrency = 2}), FindingKind::at_roof);
  EXPECT_EQ(product, (Finding{FindingKind::at_roof,
                              "solver.c:12 does 90.0 GFLOP at 94% of the compute roof. Only fewer FLOPs can "
                              "make it much faster."}));
  EXPECT_THAT(finding_in(sample_profile(), FindingKind::at_roof).message,
              HasSubstr("Only fewer bytes to and from DRAM, or more threads,"));
}

TEST(AtRoof, IsNotSaidBelowOrAboveTheRoof) {
  EXPECT_FALSE(gets(sample_loop("f", {.gflops = 30}), FindingKind::at_roof));
  EXPECT_FALSE(gets(sample_loop("f", {.gflops = 96}), FindingKind::at_roof));
}

TEST(Findings, ComeLargestGainFirst) {
  Profile profile = profile_of({divider_bound_row()});
  place_and_diagnose(profile);
  EXPECT_THAT(profile.loops[0].findings,
              testing::ElementsAre(testing::Field(&Finding::kind, FindingKind::division),
                                   testing::Field(&Finding::kind, FindingKind::scalar_code)));
}

TEST(Findings, LeaveAloneWhatTheUserCannotChange) {
  const auto gets_advice = [](auto change) {
    return gets(but(divider_bound_row(), change), FindingKind::division);
  };
  EXPECT_FALSE(gets_advice([](Loop& loop) { loop.kind = RowKind::interpreter; }));
  EXPECT_FALSE(gets_advice([](Loop& loop) { loop.module = "/usr/lib/x86_64-linux-gnu/libopenblas.so.0"; }));
  EXPECT_FALSE(gets_advice([](Loop& loop) { loop.module = "/home/me/env/site-packages/numpy/core.so"; }));
  EXPECT_FALSE(
      gets_advice([](Loop& loop) { loop.module = "/opt/mkl/libmkl_avx2.so.2", loop.place = {"kernel"}; }));
  EXPECT_TRUE(gets_advice([](Loop& loop) { loop.module = "/home/me/build/libsolver.so"; }));
}

TEST(Findings, NeedCountsThatMatchTheTimeAndARowThatMatters) {
  EXPECT_FALSE(gets(but(divider_bound_row(), [](Loop& loop) { loop.no_rate_reason = "the runs differed"; }),
                    FindingKind::division));
  Profile profile = profile_of({divider_bound_row()});
  profile.total.seconds = 200;
  EXPECT_FALSE(gets(profile, FindingKind::division));
}

TEST(Findings, OfRowsThatRunSideBySideShareTheRun) {
  Profile profile = profile_of({divider_bound_row(), divider_bound_row()});
  const double alone = finding_in(profile, FindingKind::division).saved_seconds;
  profile.total.seconds = 1;
  EXPECT_DOUBLE_EQ(finding_in(profile, FindingKind::division).saved_seconds, alone / 2);
}

TEST(Wording, NamesALoopByWhatIsKnownOfIt) {
  EXPECT_EQ(where({.place = {"smooth", "/src/heat.c", 40}}, 41), "heat.c:41");
  EXPECT_EQ(where({.place = {"smooth"}}), "The loop in smooth");
  EXPECT_EQ(where_within({.place = {"0x1a00"}, .module = "/tmp/a.out", .address = 0x1a40}),
            "the loop at a.out+0x1a40");
  EXPECT_EQ(format_round(20'971), "20,000");
  EXPECT_EQ(format_round(96), "96");
}

}  // namespace
}  // namespace rafter::diagnose
