#include <gmock/gmock.h>

#include "diagnose/diagnose.hpp"
#include "ranks/merge.hpp"
#include "report/terminal/profile_report.hpp"
#include "report/verdict.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::ranks {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

// Each rank loads 13.5 GB/s; the sample machine's DRAM gives 20 to one thread and 30 to two.
Profile placed_job(const std::vector<double>& seconds, int ranks_per_node, uint64_t bytes = samples::large) {
  Merger merger(0);
  for (int rank = 0; rank < std::ssize(seconds); ++rank) {
    const std::string node = std::to_string(rank / ranks_per_node);
    const Loop sum = samples::sample_loop(
        "sum",
        {.gflops = 1.7, .load_gbytes_per_s = 13.5, .footprint_bytes = bytes, .seconds = seconds[rank]});
    merger.set_threads(node, 2);
    merger.add(rank, node, samples::profile_of({sum}));
  }
  Profile profile = merger.finish();
  profile.machine = samples::sample_machine();
  diagnose::place_and_diagnose(profile);
  return profile;
}

TEST(MergedReport, RanksShareTheRoofsOfTheirNode) {
  EXPECT_NEAR(placed_job({1, 1}, 2).loops[0].placement->roof_fraction, 27.0 / 30, 1e-6);
  EXPECT_NEAR(placed_job({1, 1}, 1).loops[0].placement->roof_fraction, 27.0 / 40, 1e-6);
  EXPECT_NEAR(placed_job({1, 1, 1, 1, 1, 1}, 2).loops[0].placement->roof_fraction, 81.0 / 90, 1e-6);
}

TEST(MergedReport, RanksShareTheLastCacheOfTheirNode) {
  EXPECT_EQ(placed_job({1, 1}, 1, 10 << 20).loops[0].placement->memory->level, Level::l3);
  EXPECT_EQ(placed_job({1, 1}, 2, 10 << 20).loops[0].placement->memory->level, Level::dram);
}

TEST(MergedReport, ShowsTheSpreadAndTheRoofsOfAllNodes) {
  const std::string text = terminal::profile_report(placed_job({2, 2, 1, 3}, 2), {});
  EXPECT_THAT(text, HasSubstr("4 ranks on 2 nodes"));
  EXPECT_THAT(text, ContainsRegex("sum +1.00 s +rank 2 +2.00 s +3.00 s +rank 3 +1.50"));
  EXPECT_THAT(text, HasSubstr("roofs of 2 nodes with 2 threads each"));
}

TEST(MergedReport, NamesARankThatTakesFarLonger) {
  const Profile uneven = placed_job({1, 3}, 1);
  EXPECT_THAT(terminal::profile_report(uneven, {}), HasSubstr("3.00 s on rank 1 and 1.00 s on rank 0"));
  EXPECT_THAT(report::verdict(uneven), HasSubstr("start with its imbalance finding"));
  EXPECT_THAT(report::verdict(placed_job({3, 3}, 1)), Not(HasSubstr("imbalance")));
}

}  // namespace
}  // namespace rafter::ranks
