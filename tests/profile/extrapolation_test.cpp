#include "profile/rows/extrapolation.hpp"

#include <gtest/gtest.h>

#include <random>

namespace rafter::profile {
namespace {

constexpr double sample_seconds = 1e-3;
constexpr Slowdown no_idea{1, 0.3};

// A row that does 1000 a second natively, and `slowdown` times less in its copy.
RowCycle cycle_of(double counted_seconds, double native_seconds, double slowdown, bool has_marker) {
  const double counted = 1000 * counted_seconds / slowdown;
  RowCycle cycle{{.counted = counted}, counted_seconds, native_seconds, 0, counted_seconds, native_seconds};
  if (has_marker) cycle.progress = {counted, 1, counted, 1000 * native_seconds};
  return cycle;
}

double whole_of(const std::vector<RowCycle>& cycles, const Extrapolation& result) {
  double counted = 0;
  for (const RowCycle& cycle : cycles) counted += cycle.progress.counted;
  return counted * result.factor;
}

TEST(Extrapolation, MarkersGiveTheWorkAndTheSlowdown) {
  const std::vector cycles(20, cycle_of(0.02, 0.08, 2, true));
  const Extrapolation result = extrapolate(cycles, no_idea, sample_seconds).value();
  EXPECT_NEAR(whole_of(cycles, result), 20 * (10 + 80), 1e-6);
  EXPECT_NEAR(result.slowdown.factor, 2, 1e-6);
  EXPECT_LT(result.error, 0.01);
}

TEST(Extrapolation, ThePaceFollowsARowThatSpeedsUp) {
  std::vector cycles(10, cycle_of(0.1, 0.4, 3, false));
  cycles.resize(20, cycle_of(0.1, 0.4, 1, false));
  const Pace pace = extrapolate(cycles, {1, 0.01}, sample_seconds).value().pace;
  EXPECT_NEAR(pace.work_share_by(0.5), 0.25, 0.02);
  EXPECT_EQ(pace.work_share_by(0), 0);
  EXPECT_EQ(pace.work_share_by(1), 1);
}

TEST(Extrapolation, TimeBeforeTheRowWasFoundRunsAtTheNativeRate) {
  std::vector cycles(20, cycle_of(0.02, 0.08, 2, true));
  cycles.insert(cycles.begin(), {.blind_seconds = 0.5});
  EXPECT_NEAR(whole_of(cycles, extrapolate(cycles, no_idea, sample_seconds).value()), 1800 + 500, 1e-6);
}

TEST(Extrapolation, WithoutMarkersTheErrorCoversWhatIsNotKnownOfTheSlowdown) {
  const std::vector cycles(20, cycle_of(0.02, 0.08, 1.3, false));
  const Extrapolation result = extrapolate(cycles, no_idea, sample_seconds).value();
  const double truth = 20 * (20 / 1.3 + 80), estimate = whole_of(cycles, result);
  EXPECT_LT(estimate, 0.9 * truth);
  EXPECT_GT(estimate * (1 + result.error), truth);
}

TEST(Extrapolation, AMarkerThatTheTimeContradictsIsIgnored) {
  std::vector cycles(20, cycle_of(0.02, 0.08, 1, true));
  cycles[7].progress.native *= 100;
  EXPECT_NEAR(whole_of(cycles, extrapolate(cycles, no_idea, sample_seconds).value()), 2000, 1e-6);
}

TEST(Extrapolation, ACopyThatIsAlwaysFarSlowerIsBelieved) {
  const std::vector cycles(20, cycle_of(0.02, 0.08, 4, true));
  const Extrapolation result = extrapolate(cycles, {1, 0.05}, sample_seconds).value();
  EXPECT_NEAR(whole_of(cycles, result), 20 * (5 + 80), 1e-6);
  EXPECT_NEAR(result.slowdown.factor, 4, 1e-6);
}

TEST(Extrapolation, EachPhaseKeepsItsOwnRate) {
  std::vector cycles(10, cycle_of(0.1, 0.1, 1, false));
  cycles.resize(20, cycle_of(0.1, 0.9, 10, false));
  EXPECT_NEAR(whole_of(cycles, extrapolate(cycles, {1, 0.01}, sample_seconds).value()), 2000 + 1000, 50);
}

TEST(Extrapolation, MarkersServeARowWhoseCountedWindowsGotFewSamples) {
  for (const int counted_samples : {2, 7}) {
    std::vector cycles(30, cycle_of(0.0002, 0.001, 1, true));
    for (int i = 0; i < std::ssize(cycles); ++i) cycles[i].counted_seconds = i < counted_samples ? 0.001 : 0;
    cycles.insert(cycles.begin(), {.blind_seconds = 0.003});
    const Extrapolation result = extrapolate(cycles, no_idea, sample_seconds).value();
    EXPECT_NEAR(whole_of(cycles, result), 36 + 3, 0.5);
    EXPECT_LT(result.error, 0.16);
  }
}

// As when a burst of tracing keeps Rafter from copying it.
TEST(Extrapolation, MarkersServeABriefRowThatWasFoundLate) {
  std::vector cycles(40, cycle_of(0.00015, 0.00015, 1, true));
  for (int i = 0; i < std::ssize(cycles); ++i) {
    cycles[i].counted_seconds = i % 7 == 0 ? sample_seconds : 0;
    cycles[i].marked_seconds = i % 7 == 3 ? sample_seconds : 0;
  }
  cycles.insert(cycles.begin(), {.blind_seconds = 8 * sample_seconds});
  const Extrapolation result = extrapolate(cycles, no_idea, sample_seconds).value();
  EXPECT_NEAR(whole_of(cycles, result), 12 + 8, 1);
  EXPECT_GT(result.error, 0.25);
  EXPECT_LT(result.error, 0.45);
}

TEST(Extrapolation, TheStatedErrorOfABriefRowHoldsAndIsNotFarTooWide) {
  std::mt19937 random(1);
  constexpr int runs = 1000, windows = 50;
  constexpr double samples_per_window = 0.2, window_seconds = samples_per_window * sample_seconds;
  const auto sampled_seconds = [&] {
    return sample_seconds * std::poisson_distribution(samples_per_window)(random);
  };
  int held = 0;
  double squared_misses = 0, squared_errors = 0;
  for (int run = 0; run < runs; ++run) {
    std::vector<RowCycle> cycles(1);
    int cycles_left = windows;
    for (; cycles[0].blind_seconds < 1.5 * sample_seconds; --cycles_left)
      cycles[0].blind_seconds += sampled_seconds() + sampled_seconds();
    for (; cycles_left > 0; --cycles_left) {
      RowCycle& cycle = cycles.emplace_back(cycle_of(window_seconds, window_seconds, 1, true));
      cycle.counted_seconds = sampled_seconds();
      cycle.marked_seconds = sampled_seconds();
    }
    const Extrapolation result = extrapolate(cycles, {1, 0.01}, sample_seconds).value();
    const double miss = whole_of(cycles, result) / (2 * windows * samples_per_window) - 1;
    held += std::abs(miss) < result.error;
    squared_misses += miss * miss;
    squared_errors += result.error * result.error / 4;
  }
  EXPECT_GT(held, 0.92 * runs);
  EXPECT_LT(std::sqrt(squared_errors / squared_misses), 1.5);
}

TEST(Extrapolation, FewSamplesCanStillContradictTheMarkers) {
  std::vector cycles(30, cycle_of(0.0001, 0.01, 1, true));
  for (RowCycle& cycle : cycles) cycle.progress.native /= 50;
  EXPECT_FALSE(extrapolate(cycles, no_idea, sample_seconds));
}

TEST(Extrapolation, GivesNothingForARowThatWasHardlyCounted) {
  EXPECT_FALSE(extrapolate(std::vector{cycle_of(0.001, 0.5, 1, false)}, no_idea, sample_seconds));
  EXPECT_FALSE(extrapolate(std::vector<RowCycle>{{.blind_seconds = 0.005}}, no_idea, sample_seconds));
  EXPECT_FALSE(extrapolate(std::vector<RowCycle>{{.blind_seconds = 0.5}, cycle_of(0.001, 0.001, 1, true)},
                           no_idea, sample_seconds));
}

TEST(Extrapolation, TheStatedErrorHoldsNineteenTimesInTwenty) {
  std::mt19937 random(1);
  constexpr int runs = 400;
  int held = 0;
  double widths = 0;
  for (int run = 0; run < runs; ++run) {
    std::vector<RowCycle> cycles;
    double truth = 0;
    for (int i = 0; i < 40; ++i) {
      RowCycle& cycle = cycles.emplace_back(cycle_of(0.02, 0.04, 1, false));
      // The samples see the time of a brief row only roughly.
      cycle.counted_seconds = sample_seconds * std::poisson_distribution(20)(random);
      cycle.marked_seconds = sample_seconds * std::poisson_distribution(40)(random);
      cycle.all_counted_seconds = 1;
      truth += 60;
    }
    const Extrapolation result = extrapolate(cycles, {1, 0.001}, sample_seconds).value();
    held += std::abs(whole_of(cycles, result) / truth - 1) < result.error;
    widths += result.error / runs;
  }
  EXPECT_GT(held, 0.92 * runs);
  EXPECT_LT(widths, 0.1);
}

TEST(WindowLog, TellsHowMuchLongerOneFunctionWasCounted) {
  const Function early, late, elsewhere;
  const auto counted = [](double instructions) {
    return ByMeasure<UnitProgress>{{{.counted = instructions}}};
  };
  WindowLog log;
  log.add({.progress = {{{&early}, counted(15)}}});
  log.add({.progress = {{{&early}, counted(60)}, {{&late}, counted(4)}}});
  log.add({.progress = {{{&elsewhere}, counted(7)}}});
  EXPECT_DOUBLE_EQ(log.stretch_of(&early, &late), 1.25);
  EXPECT_DOUBLE_EQ(log.stretch_of(&late, &early), 0.8);
  EXPECT_DOUBLE_EQ(log.stretch_of(&late, &elsewhere), 1);
}

TEST(WindowLog, KeepsItsSumsInBoundedRoom) {
  WindowLog log;
  constexpr int cycles = 5000;
  for (int i = 0; i < cycles; ++i)
    log.add({.progress = {{CodeUnit{}, {UnitProgress{.counted = 1}}}},
             .seconds = {{{i % 7, Watch::counted}, 1}}});
  Cycle sum{.pairs = 0};
  for (const Cycle& cycle : log.cycles()) sum.add(cycle);
  EXPECT_LE(log.cycles().size(), 512U);
  EXPECT_GT(log.cycles().size(), 200U);
  EXPECT_EQ(sum.pairs, cycles);
  EXPECT_EQ(sum.progress.at({})[in_instructions].counted, cycles);
}

}  // namespace
}  // namespace rafter::profile
