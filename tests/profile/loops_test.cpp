#include <gmock/gmock.h>

#include "profile/described_function.hpp"

namespace rafter::profile {

using enum Flow;
using testing::ElementsAre;

TEST(Loops, AreAbsentFromCodeThatOnlyBranchesForward) {
  EXPECT_TRUE(described_function({{branch, 2}, {next}, {ret}}).loops.empty());
}

TEST(Loops, Nest) {
  const Function function = described_function({{next}, {branch, 1}, {branch, 2}, {branch, 0}, {ret}});
  ASSERT_EQ(function.loops.size(), 3U);
  EXPECT_THAT(function.loops[0].blocks, ElementsAre(0, 1, 2, 3));
  EXPECT_FALSE(function.loops[0].is_innermost);
  EXPECT_THAT(function.loops[1].blocks, ElementsAre(1));
  EXPECT_THAT(function.loops[2].blocks, ElementsAre(2));
  EXPECT_EQ(function.loops[2].parent, 0);
  EXPECT_EQ(function.blocks[4].loop, no_index);
}

TEST(Loops, ThatShareAHeaderAreToldApart) {
  const Function function = described_function({{next}, {branch, 0}, {branch, 0}, {ret}});
  ASSERT_EQ(function.loops.size(), 2U);
  EXPECT_THAT(function.loops[0].latches, ElementsAre(2));
  EXPECT_THAT(function.loops[1].blocks, ElementsAre(0, 1));
}

TEST(Loops, MayHaveTwoEntries) {
  const Function function = described_function({{branch, 2}, {next}, {branch, 1}, {ret}});
  ASSERT_EQ(function.loops.size(), 1U);
  EXPECT_THAT(function.loops[0].blocks, ElementsAre(1, 2));
}

}  // namespace rafter::profile
