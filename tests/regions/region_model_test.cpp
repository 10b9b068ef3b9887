#include <gmock/gmock.h>

#include "model/region_placement.hpp"
#include "ranks/merge.hpp"
#include "samples/sample_profile.hpp"
#include "schema/profile_json.hpp"

namespace rafter {
namespace {

constexpr uint64_t billion = 1'000'000'000;

Region region_of_a_second(const DeclaredWork& declared) {
  Region region{
      .row = {.place = {"sweep"}, .seconds = 1, .thread_seconds = 1}, .calls = 3, .declared = declared};
  region.choose_work();
  return region;
}

// The sample machine's fastest roofs: 48 GFLOP/s in fp64, and 288, 144, 108 and 30 GB/s.
Profile placed_with(const DeclaredWork& declared) {
  Profile profile = samples::profile_of({});
  profile.regions = {region_of_a_second(declared)};
  model::place_regions(profile);
  return profile;
}

void expect_place(const DeclaredWork& declared, std::optional<Level> bound, double fraction) {
  const Placement placement = placed_with(declared).regions[0].row.placement.value();
  EXPECT_EQ(placement.memory_bound, bound);
  EXPECT_NEAR(placement.roof_fraction, fraction, 1e-9);
  EXPECT_FALSE(placement.ceiling);
}

TEST(RegionModel, BytesAreForTheOutermostLevelThatIsFastEnough) {
  expect_place({billion, 15 * billion}, Level::dram, 0.5);
  expect_place({billion, 54 * billion}, Level::l3, 0.5);
}

TEST(RegionModel, ADeclaredLevelHoldsEvenBelowThePoint) {
  expect_place({billion, 18 * billion, Precision::fp64, Level::l2}, Level::l2, 0.125);
  const DeclaredWork too_fast{billion, 60 * billion, Precision::fp64, Level::dram};
  expect_place(too_fast, Level::dram, 2);
  EXPECT_EQ(placed_with(too_fast).regions[0].row.placement->standing, Standing::above_roof);
}

TEST(RegionModel, FlopsAreHeldToThePeakOfTheirPrecision) {
  expect_place({24 * billion, billion}, std::nullopt, 0.5);
  expect_place({24 * billion, 0, Precision::fp32}, std::nullopt, 0.25);
}

TEST(RegionModel, SurvivesItsJson) {
  Profile profile = placed_with({billion, 18 * billion, Precision::fp32, Level::l2});
  profile.regions[0].counted = Work{.instructions = 7, .load_bytes = 9};
  profile.limit = {LimitKind::function, "solve", true, 4};
  const std::string text = json::to_text(to_json(profile, ""));
  const json::Field document = json::Field::parse(text, "test");
  EXPECT_EQ(json::to_text(to_json(profile_from_json(document), "")), text);
  EXPECT_EQ(document["regions"].items()[0]["rate_basis"].as<std::string>(), "declared");
  EXPECT_EQ(document["regions"].items()[0]["gbytes_per_s"].as<double>(), 18);
}

TEST(RegionModel, RanksInWhichTheLimitNeverRanAddNothingInAnyOrder) {
  for (const int inside_rank : {0, 1, 2}) {
    ranks::Merger merger(3);
    for (const int rank : {0, 1, 2}) {
      const bool is_inside = rank == inside_rank;
      Profile profile = samples::profile_of({samples::sample_loop(is_inside ? "in" : "out", {.gflops = 1})});
      profile.limit = {LimitKind::region, "sweep", is_inside, 2};
      merger.add(rank, "node", profile);
    }
    const Profile merged = merger.finish();
    ASSERT_EQ(merged.loops.size(), 1);
    EXPECT_EQ(merged.loops[0].place.function, "in");
    EXPECT_EQ(merged.total.work->flops(), billion);
    EXPECT_EQ(merged.loops[0].ranks->least_seconds, 0);
    EXPECT_THAT(*merged.limit, testing::FieldsAre(LimitKind::region, "sweep", true, 6));
  }
}

}  // namespace
}  // namespace rafter
