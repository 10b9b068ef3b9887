#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "schema/profile_json.hpp"
#include "schema/rates.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter {
namespace {

using namespace support;

const Loop& loop_in(const Profile& profile, const std::string& function) {
  const auto loop = std::ranges::find_if(
      profile.loops, [&](const Loop& row) { return row.place.function.starts_with(function); });
  if (loop == profile.loops.end()) throw std::runtime_error("no row for " + function);
  return *loop;
}

TEST(Demo, ProfilesItsThreeLoopsThenMendsAndCompares) {
  const ScratchFolder cache;
  const Outcome outcome = run_checked(
      {"env", "RAFTER_CACHE_DIR=" + cache.path(), RAFTER_COMMAND, "demo", "--json", cache / "demo.json"});
  EXPECT_THAT(outcome.output,
              testing::ContainsRegex(
                  "1. The program.*2. The mended program.*sum_matrix.*3. The comparison.*sum_matrix"));
  const Profile profile = profile_from_json(json::Field::read(cache / "demo.json"));
  const Loop& triad = loop_in(profile, "stream_triad");
  const Loop& map = loop_in(profile, "iterate_map");
  const Loop& sum = loop_in(profile, "sum_matrix");
  if (profile.total.no_counts_reason) GTEST_SKIP() << *profile.total.no_counts_reason;
  EXPECT_NEAR(intensity(triad.work.value()).value(), 2.0 / 24, 1e-3);
  EXPECT_NEAR(intensity(sum.work.value()).value(), 1.0 / 8, 1e-3);
  EXPECT_NEAR(static_cast<double>(map.work.value().flops()) / (6000.0 * 100 * 56 * 128 * 2), 1,
              std::max(2 * map.count_error.value(), 0.05));
}

TEST(Demo, SaysWhereItsProgramShouldBe) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder / "bin");
  std::filesystem::copy_file(RAFTER_COMMAND, folder / "bin/rafter");
  const Outcome outcome = run({folder / "bin/rafter", "demo"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, ::testing::HasSubstr("libexec/rafter/demo"));
}

}  // namespace
}  // namespace rafter
