#include "ladder/session.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "report/terminal/bench_report.hpp"
#include "samples/sample_profile.hpp"
#include "schema/bench_json.hpp"

namespace rafter::ladder {
namespace {

class LadderSession : public testing::Test {
 protected:
  const Machine machine = samples::sample_machine();
  Request request{.sweep = true};
  Progress progress;
  Session session{request, 2, [this]() -> const Machine& { return machine; }, progress};
};

TEST_F(LadderSession, ARungWithAWrongResultHasNoTime) {
  int wrong_runs = 0;
  session.begin({.kernel = "k", .size = 1, .data_bytes = 8, .unit = "GB/s", .amount = 1});
  session.add({"right", "", false, {.flops = 1, .load_bytes = 8}, [] {}, [] { return Agreement{}; }});
  session.add({"wrong",
               "",
               true,
               {.flops = 1, .load_bytes = 8},
               [&] { ++wrong_runs; },
               [] { return Agreement{3, 17}; }});
  const Bench bench{machine, 2, {session.end()}};
  EXPECT_EQ(wrong_runs, 0);
  EXPECT_TRUE(bench.ladders[0].has_failed());

  const json::Field document = json::Field::parse(json::to_text(to_json(bench)), "bench");
  const auto results = document["results"].items();
  EXPECT_TRUE(results.at(0)["verified"].as<bool>());
  EXPECT_GT(results[0]["seconds"].as<double>(), 0);
  EXPECT_FALSE(results.at(1)["verified"].as<bool>());
  for (const char* key : {"seconds", "rate", "roof_fraction"}) EXPECT_TRUE(results[1][key].is_null()) << key;
  EXPECT_THAT(terminal::bench_report(bench_from_json(document), {}),
              testing::AllOf(testing::HasSubstr("WRONG"),
                             testing::HasSubstr("3 values beyond the tolerance, from element 17")));
}

TEST_F(LadderSession, DataLiesWellBeyondTheCachesUnlessASizeIsGiven) {
  EXPECT_GE(session.size_for(16, 1) * 16, samples::large);
  request.data_bytes = 1600;
  EXPECT_EQ(session.size_for(16, 1), 100);
  request.size = uint64_t{1} << 50;
  EXPECT_THROW(session.size_for(16, 1), UserError);
}

TEST_F(LadderSession, ACallIsPlacedAtTheLevelThatHoldsItsData) {
  const Cost cost{.flops = 1e9, .load_bytes = 10e9, .read_bytes = 10e9};
  const auto placement = [&](double data_bytes, int threads) {
    return place_call(cost, Precision::fp64, data_bytes, threads, 1, machine).placement.value();
  };
  EXPECT_EQ(placement(samples::large, 1).memory_bound, Level::dram);
  EXPECT_DOUBLE_EQ(placement(samples::large, 1).roof_fraction, 10.0 / 20);
  EXPECT_DOUBLE_EQ(placement(samples::large, 2).roof_fraction, 10.0 / 30);
  const Placement too_fast =
      place_call(cost, Precision::fp64, samples::large, 1, 0.25, machine).placement.value();
  EXPECT_EQ(too_fast.standing, Standing::above_roof);
  EXPECT_DOUBLE_EQ(too_fast.roof_fraction, 40.0 / 30) << "of the fastest pattern";
  EXPECT_EQ(placement(100'000, 1).memory_bound, Level::l2);
  EXPECT_DOUBLE_EQ(placement(1000, 1).roof_fraction, 10.0 / 192);
}

}  // namespace
}  // namespace rafter::ladder
