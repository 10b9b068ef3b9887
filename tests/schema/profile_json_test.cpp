#include "schema/profile_json.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "model/placement.hpp"
#include "samples/sample_profile.hpp"

namespace rafter {
namespace {

using json::Field;

class ProfileJson : public ::testing::Test {
 protected:
  ProfileJson() { model::place_loops(profile_); }

  std::string text() const { return json::to_text(to_json(profile_, "A verdict.")); }
  Field document() const { return Field::parse(text(), "profile.json"); }

  std::string error_after_replacing(const std::string& old_part, const std::string& new_part) const {
    std::string changed = text();
    changed.replace(changed.find(old_part), old_part.size(), new_part);
    try {
      profile_from_json(Field::parse(changed, "profile.json"));
    } catch (const UserError& error) {
      return error.what();
    }
    return "";
  }

  Profile profile_ = samples::sample_profile();
};

TEST_F(ProfileJson, ReadsBackAsItWasWritten) {
  profile_.mode = RunMode::time_only;
  profile_.sampler = SamplerKind::ptrace;
  profile_.exit_status = 139;
  profile_.loops[0].work = Work{
      1, {{{Precision::fp32, 128}, 2}, {{Precision::fp80, 80}, 3}}, 4, 5, 6, 7, 8, 9, (1ULL << 60) + 1, 11};
  profile_.loops[0].placement->ceiling = Ceiling{ComputeKind::fma, 128, 24, 0.9};
  const Profile read = profile_from_json(document());
  EXPECT_EQ(json::to_text(to_json(read, "A verdict.")), text());
  EXPECT_EQ(read.loops[0].work, profile_.loops[0].work);
  EXPECT_EQ(read.loops[0].placement, profile_.loops[0].placement);
}

TEST_F(ProfileJson, HasTheFieldsThatScriptsRelyOn) {
  EXPECT_EQ(document().expect_format("rafter.profile", 1), 1);
  EXPECT_EQ(document()["machine"]["format"].as<std::string>(), "rafter.machine");
  EXPECT_DOUBLE_EQ(document()["total"]["seconds"].as<double>(), 4);
  EXPECT_EQ(document()["total"]["flops"].as<uint64_t>(), 46'200'000'000U);
  EXPECT_DOUBLE_EQ(document()["total"]["coverage"].as<double>(), 0.99);

  const Field triad = document()["loops"].items().front();
  EXPECT_EQ(triad["id"].as<std::string>(), "triad");
  EXPECT_EQ(triad["function"].as<std::string>(), "triad");
  EXPECT_EQ(triad["file"].as<std::string>(), "/src/solver.c");
  EXPECT_EQ(triad["line"].as<int>(), 12);
  EXPECT_EQ(triad["module"].as<std::string>(), "/bin/solver");
  EXPECT_EQ(triad["bound"].as<std::string>(), "DRAM");
  EXPECT_TRUE(triad["findings"].items().empty());
  EXPECT_TRUE(triad["traffic"].is_null());
  EXPECT_FALSE(triad["no_traffic_reason"].is_null());
  const std::vector<std::pair<std::string, double>> figures{{"seconds", 2},
                                                            {"thread_seconds", 2},
                                                            {"concurrency", 1},
                                                            {"time_share", 0.5},
                                                            {"instructions", 2e9},
                                                            {"flops", 2.88e9},
                                                            {"core_bytes", 34.56e9},
                                                            {"gflops", 1.44},
                                                            {"core_gbytes_per_s", 17.28},
                                                            {"core_intensity", 1.0 / 12},
                                                            {"cycles_per_instruction", 3},
                                                            {"roof_fraction", 0.96}};
  for (const auto& [key, value] : figures) {
    EXPECT_NEAR(triad[key].as<double>(), value, 1e-9 * value) << key;
    EXPECT_FALSE(document()["basis"][key].is_null()) << key;
  }
}

TEST_F(ProfileJson, UnknownIsNullWithAReason) {
  const Field uncounted = document()["loops"].items().back();
  for (const char* key : {"instructions", "flops", "core_bytes", "gflops", "bound", "roof_fraction"}) {
    EXPECT_TRUE(uncounted[key].is_null()) << key;
  }
  EXPECT_EQ(uncounted["no_rate_reason"].as<std::string>(), "its code could not be copied safely");
}

TEST_F(ProfileJson, RefusesRowsThatContradictThemselves) {
  using ::testing::HasSubstr;
  EXPECT_THAT(error_after_replacing("\"flops\": 2880000000", "\"flops\": 7"),
              HasSubstr("loops[0].flops should be the sum"));
  EXPECT_THAT(error_after_replacing(R"("bound": "DRAM")", R"("bound": "disk")"), HasSubstr("loops[0].bound"));
  EXPECT_THAT(error_after_replacing("\"seconds\": 2.0", "\"seconds\": 0"), HasSubstr("without a rate"));
  EXPECT_THAT(error_after_replacing("\"memory_roof\"", "\"renamed\""), HasSubstr("memory_roof should be"));
}

TEST_F(ProfileJson, IgnoresFieldsThatItDoesNotKnow) {
  EXPECT_EQ(error_after_replacing("\"id\"", R"("added_later": [1], "id")"), "");
}

}  // namespace
}  // namespace rafter
