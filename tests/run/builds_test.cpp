// One triad, from each compiler, optimisation level, instruction set and way of linking.
#include "run/trial.hpp"

namespace rafter::test {
namespace {

constexpr uint64_t triad_length = 1024;

struct Build {
  std::string name;
  uint64_t sweeps = 400'000;
  std::string feature;
  // Where the flags decide it, and not the compiler's judgement.
  std::optional<FlopClass> flop_class;

  friend std::ostream& operator<<(std::ostream& out, const Build& build) { return out << build.name; }
};

Profile count_triad(const Build& build) {
  require_feature(build.feature);
  return count(program("triad_" + build.name, build.sweeps));
}

// Returns the work, for further checks.
Work expect_triad_flops(const Profile& profile, const Build& build) {
  const uint64_t flops = 2 * triad_length * build.sweeps;
  const Work& work = work_of(hottest(profile));
  EXPECT_EQ(work.flops(), flops);
  EXPECT_EQ(total_flops(profile), flops);
  expect_rate_unless_speed_changed(hottest(profile));
  EXPECT_GT(profile.total.coverage, 0.9);
  return work;
}

using Optimised = testing::TestWithParam<Build>;

TEST_P(Optimised, TriadHasExactFlopsAndBytes) {
  const Build& build = GetParam();
  const Work work = expect_triad_flops(count_triad(build), build);
  const bool is_fp32 = build.flop_class && build.flop_class->precision == Precision::fp32;
  const uint64_t array_bytes = (is_fp32 ? 4 : 8) * triad_length * build.sweeps;
  EXPECT_EQ(work.load_bytes, 2 * array_bytes);
  EXPECT_EQ(work.store_bytes, array_bytes);
  if (build.flop_class) {
    EXPECT_THAT(work.flops_by_class, testing::ElementsAre(testing::Key(*build.flop_class)));
  }
}

INSTANTIATE_TEST_SUITE_P(Compilers, Optimised,
                         testing::Values(Build{"gcc_O1"}, Build{"gcc_O2"}, Build{"gcc_O3"}, Build{"clang_O1"},
                                         Build{"clang_O2"}, Build{"clang_O3"}, Build{"gfortran_O1"},
                                         Build{"gfortran_O2"}, Build{"gfortran_O3"}));

INSTANTIATE_TEST_SUITE_P(Linking, Optimised,
                         testing::Values(Build{"pie"}, Build{"no_pie"}, Build{"static"}, Build{"static_pie"},
                                         Build{"stripped"}, Build{"static_stripped"}));

INSTANTIATE_TEST_SUITE_P(
    InstructionSets, Optimised,
    testing::Values(Build{"avx", 1'000'000, "avx", FlopClass{Precision::fp64, 256}},
                    Build{"avx2", 1'000'000, "avx2", FlopClass{Precision::fp64, 256}},
                    Build{"avx2_clang", 1'000'000, "avx2", FlopClass{Precision::fp64, 256}},
                    Build{"avx2_fp32", 2'000'000, "avx2", FlopClass{Precision::fp32, 256}},
                    Build{"avx512", 2'000'000, "avx512f", FlopClass{Precision::fp64, 512}},
                    Build{"avx512_stripped", 2'000'000, "avx512f", FlopClass{Precision::fp64, 512}}));

using Unoptimised = testing::TestWithParam<Build>;

TEST_P(Unoptimised, TriadHasExactFlopsAndKeepsItsVariablesInMemory) {
  const Work work = expect_triad_flops(count_triad(GetParam()), GetParam());
  EXPECT_GT(work.core_bytes(), 24 * triad_length * GetParam().sweeps);
}

INSTANTIATE_TEST_SUITE_P(Compilers, Unoptimised,
                         testing::Values(Build{"gcc_O0", 50'000}, Build{"clang_O0", 50'000},
                                         Build{"gfortran_O0", 50'000}));

void expect_triad_named(const std::string& build, const std::string& source) {
  const Profile profile = count_triad({build});
  const Loop& loop = hottest(profile);
  EXPECT_EQ(loop.kind, RowKind::loop);
  EXPECT_THAT(loop.place.function, testing::EndsWith("triad"));
  EXPECT_THAT(loop.place.file, testing::Optional(testing::EndsWith(source)));
  EXPECT_EQ(loop.place.line, line_of(source, "the triad"));
  EXPECT_THAT(loop.module, testing::EndsWith("/triad_" + build));
}

TEST(Names, ComeFromGcc) { expect_triad_named("gcc_O3", "builds/triad.c"); }
TEST(Names, ComeFromClang) { expect_triad_named("clang_O3", "builds/triad.c"); }
TEST(Names, ComeFromGfortran) { expect_triad_named("gfortran_O3", "builds/triad.f90"); }

TEST(Names, AreSymbolsWithoutDebugInformation) {
  const SourcePlace place = hottest(count_triad({"no_debug_info"})).place;
  EXPECT_EQ(place.function, "triad");
  EXPECT_EQ(place.file, std::nullopt);
  EXPECT_EQ(place.line, std::nullopt);
}

TEST(Names, AreAddressesWithoutSymbols) {
  const SourcePlace place = hottest(count_triad({"stripped"})).place;
  EXPECT_THAT(place.function, testing::MatchesRegex("0x[0-9a-f]+"));
  EXPECT_EQ(place.line, std::nullopt);
}

}  // namespace
}  // namespace rafter::test
