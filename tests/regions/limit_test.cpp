#include <set>

#include "regions/region_checks.hpp"

namespace rafter::test {
namespace {

std::set<std::string> functions_of(const Profile& profile) {
  std::set<std::string> functions;
  for (const Loop& loop : profile.loops) {
    if (loop.thread_seconds > 0.1 * profile.total.thread_seconds) functions.insert(loop.place.function);
  }
  return functions;
}

double share_of_whole(const Profile& profile) {
  return profile.total.thread_seconds / profile.limit.value().whole_thread_seconds;
}

TEST(Limit, ARowThatAlsoRanOutsideIsDividedAndMarked) {
  require_counting();
  const Profile profile =
      Trial().count(program("marked", 2 * chain_length, {"nested"}), {"--region", "outer"});
  EXPECT_TRUE(profile.limit->is_applied);
  const Loop &whole = only_loop_in(profile, "outer_chain"), &divided = only_loop_in(profile, "inner_chain");
  EXPECT_EQ(work_of(whole).flops(), 2 * chain_length);
  EXPECT_FALSE(whole.inside_share);
  expect_estimate(work_of(divided).flops(), divided.count_error, 2 * chain_length);
  EXPECT_NEAR(divided.inside_share.value(), 0.5, 0.15);
  EXPECT_EQ(profile.total.seconds, region_named(profile, "outer").row.seconds);
  EXPECT_THAT(profile.notes, has_note("'inner_chain' also ran outside"));
}

TEST(Limit, ToARegionWhoseCallsAreBrief) {
  const Profile profile = Trial().time(program("marked", chain_length, {"brief"}), {"--region", "brief"});
  EXPECT_GT(only_loop_in(profile, "inner_chain").inside_share.value_or(1), 0.9);
  EXPECT_FALSE(functions_of(profile).contains("outer_chain"));
  EXPECT_NEAR(share_of_whole(profile), 0.45, 0.2);
}

TEST(Limit, AFunctionHasItsInlinedCopiesCalleesAndTeams) {
  for (const char* build : {"scoped", "scoped_clang"}) {
    const Profile profile = Trial().time(program(build, chain_length), {"--function", "Sweep::step"});
    EXPECT_THAT(functions_of(profile),
                testing::UnorderedElementsAre(HasSubstr("own_chain"), HasSubstr("add_chain")))
        << build;
    EXPECT_NEAR(share_of_whole(profile), 6.0 / 9, 0.12) << build;
  }
}

TEST(Limit, FortranNamesIgnoreCase) {
  require_counting();
  const Profile profile =
      Trial().estimate(program("marked_fortran", 2 * chain_length), {"--function", "RELAX"});
  expect_estimate(total_flops(profile), profile.total.count_error, 2 * chain_length);
}

TEST(Limit, ANameThatNeverRanGivesTheNearOnesAndTheWholeProfile) {
  for (const auto& [flag, wrong, right] :
       {std::tuple{"--region", "iner", "'inner' and"}, {"--function", "outer_chian", "'outer_chain',"}}) {
    const auto [outcome, profile, results] =
        Trial().run({"--time-only", flag, wrong}, program("marked", chain_length / 3, {"nested"}));
    EXPECT_EQ(outcome.status, 2);
    EXPECT_FALSE(profile.limit->is_applied);
    EXPECT_EQ(functions_of(profile).size(), 2);
    EXPECT_THAT(profile.notes, has_note(std::string("are ") + right));
  }
}

TEST(Limit, WrongCallsAreRefused) {
  const Command rafter{RAFTER_COMMAND, "run"};
  const std::pair<Command, const char*> calls[] = {
      {{"--region", "a", "--function", "b", "true"}, "one of the two"},
      {{"--region", "a", "--pid", std::to_string(getpid())}, "--function"},
      {{"--function", "", "true"}, "NAME"}};
  for (const auto& [words, remedy] : calls) {
    const Outcome outcome = run(rafter + words);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(remedy));
  }
}

void expect_rank_regions(const Profile& profile) {
  const Region& all = region_named(profile, "all");
  EXPECT_EQ(all.calls, 2);
  EXPECT_EQ(all.declared->flops, 2 * chain_length);
  EXPECT_TRUE(all.row.placement);
  EXPECT_EQ(region_named(profile, "one").row.ranks->count, 1);
}

TEST(RegionsOfRanks, AreMergedWhereverRafterStands) {
  const Command ranks = program("marked_ranks", chain_length);
  expect_rank_regions(Trial{.wrapper = mpirun(2)}.run({"--time-only"}, ranks).profile);
  expect_rank_regions(Trial().run({}, mpirun(2) + ranks).profile);
}

TEST(RegionsOfRanks, ARankWithoutTheRegionAddsNothing) {
  const Profile profile = Trial{.wrapper = mpirun(2)}
                              .run({"--time-only", "--region", "one"}, program("marked_ranks", chain_length))
                              .profile;
  EXPECT_TRUE(profile.limit->is_applied);
  EXPECT_THAT(functions_of(profile), testing::ElementsAre("extra"));
  EXPECT_THAT(profile.notes, testing::Not(has_note("whole program")));
}

}  // namespace
}  // namespace rafter::test
