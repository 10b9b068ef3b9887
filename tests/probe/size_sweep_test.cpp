#include "probe/cpu/size_sweep.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "probe/cpu/buffer.hpp"

namespace rafter::probe {
namespace {

using testing::_;
using testing::ElementsAre;

struct Plateau {
  double bytes = 0;
  double gbytes_per_s = 0;
};

// Each cache serves all of a working set that fits it, and none of one that is twice its size.
std::vector<SweepPoint> curve_of(const std::vector<Plateau>& caches, double dram_gbytes_per_s = 20) {
  std::vector<SweepPoint> curve;
  for (size_t power = 8 * kibibyte; power <= 256 * mebibyte; power *= 2) {
    for (const double bytes : {1.0 * power, 1.5 * power}) {
      double missing = 1;
      double seconds = 0;
      for (const Plateau& cache : caches) {
        const double hits = missing * std::clamp(2 - bytes / cache.bytes, 0.0, 1.0);
        seconds += hits / cache.gbytes_per_s;
        missing -= hits;
      }
      curve.push_back({bytes, seconds + missing / dram_gbytes_per_s});
    }
  }
  return curve;
}

std::vector<Cache> reported(uint64_t l1_bytes, uint64_t l2_bytes, uint64_t l3_bytes) {
  return {{0, l1_bytes}, {0, l2_bytes}, {0, l3_bytes}};
}

// A quarter of the lines miss at 1.25 times a cache's size.
auto ends_at(uint64_t bytes) {
  return testing::Optional(testing::AllOf(testing::Ge(1.2 * bytes), testing::Le(1.3 * bytes)));
}

const std::vector<Plateau> shared_l3{{32 * kibibyte, 200}, {mebibyte, 100}, {16 * mebibyte, 50}};

}  // namespace

TEST(SizeSweep, FindsTheUsablePartOfACacheThatIsReportedFarTooLarge) {
  EXPECT_THAT(usable_sizes(curve_of(shared_l3), reported(32 * kibibyte, mebibyte, 384 * mebibyte)),
              ElementsAre(32 * kibibyte, mebibyte, ends_at(16 * mebibyte)));
}

TEST(SizeSweep, SeesThroughAHypervisorsInventedSizes) {
  EXPECT_THAT(usable_sizes(curve_of(shared_l3), reported(64 * kibibyte, 4 * mebibyte, 2 * mebibyte)),
              ElementsAre(ends_at(32 * kibibyte), ends_at(mebibyte), ends_at(16 * mebibyte)));
}

TEST(SizeSweep, NeedsNoReportedSizes) {
  EXPECT_THAT(usable_sizes(curve_of(shared_l3), std::vector<Cache>(3)),
              ElementsAre(ends_at(32 * kibibyte), ends_at(mebibyte), ends_at(16 * mebibyte)));
}

TEST(SizeSweep, OneSlowPointDoesNotEndALevel) {
  std::vector<SweepPoint> curve = curve_of(shared_l3);
  std::ranges::find(curve, 8 * mebibyte, &SweepPoint::bytes)->seconds_per_byte *= 2;
  EXPECT_THAT(usable_sizes(curve, std::vector<Cache>(3)), ElementsAre(_, _, ends_at(16 * mebibyte)));
}

TEST(SizeSweep, ALevelWithoutAStepIsUnknownAndLeavesTheNextStepToItsOwner) {
  const auto caches = reported(32 * kibibyte, mebibyte, 32 * mebibyte);
  EXPECT_THAT(usable_sizes(curve_of({{32 * kibibyte, 200}, {mebibyte, 52}, {16 * mebibyte, 50}}), caches),
              ElementsAre(32 * kibibyte, std::nullopt, ends_at(16 * mebibyte)));
  EXPECT_THAT(usable_sizes(curve_of(shared_l3, 48), caches), ElementsAre(_, mebibyte, std::nullopt));
  EXPECT_THAT(usable_sizes({}, caches), testing::Each(std::nullopt));
}

}  // namespace rafter::probe
