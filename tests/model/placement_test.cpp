#include "model/placement.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "model/memory_limit.hpp"
#include "samples/sample_profile.hpp"

namespace rafter::model {
namespace {

using namespace samples;

constexpr double exact = 1e-6;

Loop placed(const Loop& loop) {
  Profile profile = profile_of({loop});
  place_loops(profile);
  return profile.loops.front();
}

Placement place(const LoopRates& rates) { return placed(sample_loop("f", rates)).placement.value(); }

// Two loads and a store for each multiply-add.
LoopRates triad_at(double gbytes_per_s, std::optional<uint64_t> footprint_bytes = large) {
  return {.gflops = gbytes_per_s / 12,
          .load_gbytes_per_s = gbytes_per_s * 2 / 3,
          .store_gbytes_per_s = gbytes_per_s / 3,
          .instructions_per_ns = gbytes_per_s / 16,
          .footprint_bytes = footprint_bytes};
}

TEST(Placement, ALargeTriadIsHeldToTheTriadPatternOfDram) {
  const Placement placement = place(triad_at(17.1));
  EXPECT_EQ(placement.memory_bound, Level::dram);
  EXPECT_EQ(placement.memory->pattern, Pattern::triad);
  EXPECT_NEAR(placement.roof_fraction, 17.1 / 18, exact);
  EXPECT_EQ(placement.standing, Standing::at_roof);
  EXPECT_TRUE(placement.certain);
}

TEST(Placement, TheFootprintChoosesTheLevel) {
  EXPECT_EQ(place(triad_at(17, 16 << 10)).memory_bound, Level::l1);
  EXPECT_EQ(place(triad_at(17, 256 << 10)).memory_bound, Level::l2);
  EXPECT_EQ(place(triad_at(17, 8 << 20)).memory_bound, Level::l3);
  EXPECT_EQ(place(triad_at(17, 24 << 20)).memory_bound, Level::dram) << "usable, not reported, size";
}

TEST(Placement, PrivateLevelsHoldOneThreadsDataAndSharedLevelsAll) {
  Machine machine = sample_machine();
  EXPECT_EQ(level_holding({400 << 10, 800 << 10}, 2, machine), Level::l2);
  EXPECT_EQ(level_holding({12 << 20, 24 << 20}, 2, machine), Level::dram);
  machine.levels[2].instances = 2;
  EXPECT_EQ(level_holding({12 << 20, 24 << 20}, 2, machine), Level::l3);
}

TEST(Placement, LoopsThatStoreInPlaceAreNotAboveTheirRoof) {
  const Placement axpy = place(triad_at(25));
  EXPECT_EQ(axpy.memory_bound, Level::dram);
  EXPECT_TRUE(axpy.memory->in_place);
  EXPECT_NEAR(axpy.memory->core_gbytes_per_s, 3 / (1 / 20.0 + 2 / 30.0), exact);
  EXPECT_TRUE(axpy.certain);

  const auto one_to_one = [](double each) {
    return place({.load_gbytes_per_s = each, .store_gbytes_per_s = each, .footprint_bytes = large});
  };
  EXPECT_EQ(one_to_one(8).memory->pattern, Pattern::copy);
  EXPECT_EQ(one_to_one(15).memory->pattern, Pattern::update);
  EXPECT_NEAR(one_to_one(15).roof_fraction, 1, exact);
}

TEST(Placement, NonTemporalStoresGoToDramWhateverTheFootprint) {
  Loop loop = sample_loop("f", triad_at(22, 64 << 10));
  loop.work->non_temporal_bytes = loop.work->store_bytes;
  const Placement placement = *placed(loop).placement;
  EXPECT_EQ(placement.memory_bound, Level::dram);
  EXPECT_EQ(placement.memory->pattern, Pattern::triad_nt);
}

TEST(Placement, ARateThatDramCannotDeliverMovesInwardAndIsUncertain) {
  const Placement placement = place(triad_at(55));
  EXPECT_EQ(placement.memory_bound, Level::l3);
  EXPECT_FALSE(placement.certain);
  EXPECT_TRUE(place(triad_at(220, std::nullopt)).certain) << "nothing is nearer than L1";
}

TEST(Placement, MatchingDramByChanceIsUncertain) {
  EXPECT_FALSE(place(triad_at(17, std::nullopt)).certain);
  LoopRates unoptimised = triad_at(17);
  unoptimised.instructions_per_ns = 9;
  EXPECT_FALSE(place(unoptimised).certain);
}

TEST(Placement, ABlockedMatrixProductIsComputeBound) {
  for (const uint64_t footprint : {uint64_t{400 << 10}, uint64_t{8 << 20}, large}) {
    for (const double gflops : {35.0, 40.0, 46.0}) {
      const Placement placement = place({.gflops = gflops,
                                         .load_gbytes_per_s = gflops * 1.7,
                                         .instructions_per_ns = gflops / 5,
                                         .footprint_bytes = footprint});
      EXPECT_EQ(placement.memory_bound, std::nullopt) << footprint << " bytes, " << gflops;
      EXPECT_NEAR(placement.roof_fraction, gflops / 48, exact);
    }
  }
}

TEST(Placement, AMatrixProductOnABusyCoreIsStillComputeBoundButUncertain) {
  const Placement placement = place({.gflops = 18, .load_gbytes_per_s = 36, .footprint_bytes = large});
  EXPECT_EQ(placement.memory_bound, std::nullopt);
  EXPECT_FALSE(placement.certain);
}

TEST(Placement, TheComputeRoofIsThatOfThePrecisionAndTheThreads) {
  EXPECT_NEAR(place({.gflops = 48, .flop_class = {Precision::fp32, 256}}).roof_fraction, 0.5, exact);
  EXPECT_NEAR(place({.gflops = 36, .concurrency = 1.5}).roof_fraction, 0.5, exact);
  Loop mixed = sample_loop("f", {.gflops = 24});
  mixed.work->add(*sample_loop("f", {.gflops = 24, .flop_class = {Precision::fp32, 256}}).work);
  EXPECT_NEAR(placed(mixed).placement->roof_fraction, 24.0 / 48 + 24.0 / 96, exact);
}

TEST(Placement, OnlyAMixOfFmasAndAddsIsHeldToTheMixedRoof) {
  EXPECT_NEAR(place({.gflops = 20, .fma_share = 1}).compute->gflops, 48, exact);
  EXPECT_NEAR(place({.gflops = 20, .fma_share = 0}).compute->gflops, 48, exact);
  EXPECT_NEAR(place({.gflops = 66, .fma_share = 2.0 / 3}).compute->gflops, 72, exact);
}

TEST(Placement, APointAboveItsRoofIsAFaultAndIsNotClipped) {
  EXPECT_EQ(place({.gflops = 52}).standing, Standing::at_roof) << "within noise";
  const Placement compute = place({.gflops = 72});
  EXPECT_EQ(compute.standing, Standing::above_roof);
  EXPECT_NEAR(compute.roof_fraction, 1.5, exact);
  const Placement memory = place({.gflops = 40, .load_gbytes_per_s = 576});
  EXPECT_EQ(memory.memory_bound, Level::l1);
  EXPECT_EQ(memory.standing, Standing::above_roof);
  EXPECT_EQ(place({.gflops = 60, .seconds = 0.005}).standing, Standing::at_roof)
      << "five samples prove little";
}

TEST(Placement, NamesACeilingOnlyWhereTheCountsSupportIt) {
  const auto ceiling_of = [](const LoopRates& rates) {
    const auto ceiling = place(rates).ceiling;
    return ceiling ? std::optional(ceiling->kind) : std::nullopt;
  };
  EXPECT_EQ(ceiling_of({.gflops = 5.5, .flop_class = scalar, .fma_share = 0}), ComputeKind::scalar);
  EXPECT_EQ(ceiling_of({.gflops = 22, .flop_class = {Precision::fp64, 128}}), ComputeKind::fma);
  EXPECT_EQ(ceiling_of({.gflops = 22, .fma_share = 0}), ComputeKind::add);
  EXPECT_EQ(ceiling_of({.gflops = 1, .flop_class = scalar, .fma_share = 0}), ComputeKind::chain);
  EXPECT_EQ(ceiling_of({.gflops = 1, .fma_share = 0}), std::nullopt) << "vector code at a chain's rate";
  EXPECT_EQ(ceiling_of({.gflops = 1, .flop_class = scalar, .fma_share = 0, .instructions_per_ns = 10}),
            std::nullopt);
  EXPECT_EQ(ceiling_of({.gflops = 2.5, .flop_class = scalar, .fma_share = 0}), std::nullopt);
}

TEST(Placement, ARowWithoutFlopsIsJudgedByBytes) {
  const Placement placement = place({.load_gbytes_per_s = 2, .footprint_bytes = large});
  EXPECT_EQ(placement.memory_bound, Level::dram);
  EXPECT_EQ(placement.standing, Standing::far_below);
  EXPECT_FALSE(placement.compute);
}

TEST(Placement, ARowThatCannotBePlacedSaysWhy) {
  const auto reason = [](const Loop& loop) {
    return placed(loop).placement ? "placed" : *placed(loop).no_roof_reason;
  };
  EXPECT_THAT(reason(sample_loop("f", {})), ::testing::HasSubstr("no FLOPs and moves no bytes"));
  EXPECT_THAT(reason(sample_loop("f", {.gflops = 1, .flop_class = {Precision::fp80, 80}})),
              ::testing::HasSubstr("fp80"));
  Loop unsteady = sample_loop("f", triad_at(17));
  unsteady.no_rate_reason = "it stops by the clock";
  EXPECT_EQ(reason(unsteady), "it stops by the clock");
}

RC_GTEST_PROP(Placement, NoRateThatTheMachineCanReachIsAFault, ()) {
  const auto any_share = [] { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1, 101)) / 100.0; };
  const double gbytes_per_s = 192 * any_share() * any_share();
  const double store_share = any_share();
  const Placement placement = place({.gflops = 48 * any_share(),
                                     .fma_share = any_share(),
                                     .load_gbytes_per_s = gbytes_per_s * (1 - store_share),
                                     .store_gbytes_per_s = gbytes_per_s * store_share,
                                     .footprint_bytes = uint64_t{1} << static_cast<int>(32 * any_share())});
  RC_ASSERT(placement.standing != Standing::above_roof);
  RC_ASSERT(placement.roof_fraction > 0);
}

}  // namespace
}  // namespace rafter::model
