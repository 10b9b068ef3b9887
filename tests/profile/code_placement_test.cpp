#include "profile/counting/code_placement.hpp"

#include <gtest/gtest.h>

namespace rafter::profile {

constexpr uint64_t mib = 1 << 20, gib = 1 << 30;

TEST(CodePlacement, IsJustBelowTheModule) {
  const std::vector<Mapping> mappings{{{4 * mib, 5 * mib}}, {{64 * gib, 65 * gib}, 0, "[stack]"}};
  EXPECT_EQ(free_place_near(mappings[0].range, mib, mappings), 3 * mib);
}

TEST(CodePlacement, LeavesTheHeapRoomWhenItMustGoAbove) {
  const std::vector<Mapping> mappings{{{4 * mib, 5 * mib}}, {{64 * gib, 65 * gib}, 0, "[stack]"}};
  EXPECT_EQ(free_place_near(mappings[0].range, 8 * mib, mappings), 5 * mib + gib);
}

TEST(CodePlacement, FailsWhereNothingWithinReachIsFree) {
  const AddressRange module{20 * gib, 20 * gib + mib};
  const std::vector<Mapping> mappings{
      {{16 * gib, module.begin}}, {module}, {{module.end, 24 * gib}}, {{64 * gib, 65 * gib}}};
  EXPECT_EQ(free_place_near(module, mib, mappings), std::nullopt);
}

}  // namespace rafter::profile
