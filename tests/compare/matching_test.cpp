#include <gmock/gmock.h>

#include "base/error.hpp"
#include "compare/comparison.hpp"
#include "compare/described_runs.hpp"

namespace rafter::compare {
namespace {

using namespace samples;
using testing::UnorderedElementsAre;

// "a>b" for a match of those ids, "a>" for one that is gone, ">b" for one that is new.
std::vector<std::string> links(const std::vector<Loop>& before, const std::vector<Loop>& after) {
  std::vector<std::string> found;
  for (const LoopPair& pair : match_loops(before, after))
    found.push_back((pair.before ? pair.before->id : "") + '>' + (pair.after ? pair.after->id : ""));
  return found;
}

// Loops of one function, whose kind of work follows the first letter of their id.
Loop step_loop(const std::string& id, int line, double size = 1) {
  const LoopRates copy{.load_gbytes_per_s = 8, .store_gbytes_per_s = 8};
  const LoopRates sum{.gflops = 1, .load_gbytes_per_s = 8};
  const LoopRates polynomial{.gflops = 30, .load_gbytes_per_s = 1, .store_gbytes_per_s = 1};
  Loop loop = with_work_times(loop_at("step", line,
                                      id[0] == 'c'   ? copy
                                      : id[0] == 's' ? sum
                                                     : polynomial),
                              size);
  loop.id = id;
  return loop;
}

Loop stripped(Loop loop, uint64_t address) {
  loop.place = {"0x" + std::to_string(address)};
  loop.address = address;
  return loop;
}

TEST(Matching, FollowsALoopToAnotherLineAddressFolderFileAndClone) {
  Loop moved = triad_loop();
  moved.place = {"triad.constprop.0", "/ci/build-7/src/solver.c", 80};
  moved.module = "/ci/build-7/solver";
  moved.address = 0x9000;
  const std::vector before{triad_loop()};
  EXPECT_EQ(match_loops(before, std::vector{moved}).front().basis, MatchBasis::source);
  moved = with_work_times(moved, 30);
  moved.place.file = "/src/kernels.c";
  EXPECT_EQ(match_loops(before, std::vector{moved}).front().basis, MatchBasis::function);
}

TEST(Matching, FollowsARenamedFunctionButNotAnotherOne) {
  Loop renamed = triad_loop();
  renamed.place = {"stream_triad", renamed.place.file, 14};
  EXPECT_THAT(links({triad_loop()}, {renamed}), UnorderedElementsAre("triad>triad"));
  EXPECT_THAT(links({triad_loop()}, {product_loop()}), UnorderedElementsAre("triad>", ">product"));
}

TEST(Matching, IsNotMisledByALoopThatPushesTheOthersOntoEachOthersLines) {
  const std::vector two{step_loop("s1", 10), step_loop("s2", 14, 2)};
  const std::vector three{step_loop("s0", 10, 0.5), step_loop("s1", 14), step_loop("s2", 18, 2)};
  EXPECT_THAT(links(two, three), UnorderedElementsAre(">s0", "s1>s1", "s2>s2"));
  EXPECT_THAT(links(three, two), UnorderedElementsAre("s0>", "s1>s1", "s2>s2"));
}

TEST(Matching, KeepsALoopThatGrewWhileAnotherWasInserted) {
  EXPECT_THAT(links({step_loop("s", 10), step_loop("p", 14)},
                    {step_loop("c", 10), step_loop("s", 14, 1.1), step_loop("p", 18, 3)}),
              UnorderedElementsAre(">c", "s>s", "p>p"));
}

TEST(Matching, TellsSwappedLoopsFromADoubledProblem) {
  const std::vector before{step_loop("s1", 10), step_loop("s2", 14, 2)};
  const auto each_its_own = UnorderedElementsAre("s1>s1", "s2>s2");
  EXPECT_THAT(links(before, {step_loop("s2", 10, 2), step_loop("s1", 14)}), each_its_own);
  EXPECT_THAT(links(before, {step_loop("s1", 10, 2), step_loop("s2", 14, 4)}), each_its_own);
}

TEST(Matching, KeepsTheOrderOfEqualLoopsThatMoved) {
  EXPECT_THAT(links({step_loop("s1", 10), step_loop("s2", 14)}, {step_loop("s2", 18), step_loop("s1", 14)}),
              UnorderedElementsAre("s1>s1", "s2>s2"));
}

TEST(Matching, DoesNotTakeANewLastLoopForTheRemovedFirstOne) {
  EXPECT_THAT(links({step_loop("c", 10), step_loop("s", 14)}, {step_loop("s", 10), step_loop("p", 14)}),
              UnorderedElementsAre("c>", "s>s", ">p"));
}

TEST(Matching, DoesNotPairTwoLoopsThatWereEachListedByChance) {
  Loop copy = step_loop("c", 10, 0.003), polynomial = step_loop("p", 20, 0.003);
  copy.samples = polynomial.samples = 3;
  EXPECT_THAT(links({copy}, {polynomial}), UnorderedElementsAre("c>", ">p"));
}

TEST(Matching, FindsStrippedLoopsByTheirWorkWhereAddressesMislead) {
  EXPECT_THAT(links({stripped(triad_loop(), 100), stripped(product_loop(), 200)},
                    {stripped(with_work_times(triad_loop(), 1.2), 200), stripped(product_loop(), 100)}),
              UnorderedElementsAre("triad>triad", "product>product"));
  EXPECT_THAT(links({triad_loop()}, {stripped(triad_loop(), 100)}), UnorderedElementsAre("triad>triad"));
}

TEST(Matching, TheMainsOfTwoProgramsAreUnrelated) {
  Loop first = triad_loop(), second = product_loop();
  first.place = {"main", "/src/heat.c", 10};
  second.place = {"main", "/src/nbody.c", 10};
  const Profile heat = exact_run({first}), nbody = exact_run({second});
  EXPECT_FALSE(compare_profiles(heat, nbody).related);

  second.place = {"product", "/other/heat.c", 50};
  const Profile rewritten = exact_run({second});
  EXPECT_TRUE(compare_profiles(heat, rewritten).related);
}

TEST(Matching, RefusesMoreLoopsThanItCanMatchQuickly) {
  const std::vector many(most_matched_loops + 1, triad_loop());
  EXPECT_THROW(match_loops(many, {}), UserError);
}

}  // namespace
}  // namespace rafter::compare
