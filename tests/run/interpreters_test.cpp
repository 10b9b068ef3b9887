#include <filesystem>

#include "run/trial.hpp"

namespace rafter::test {
namespace {

Command python(const std::string& script) { return {"/usr/bin/python3", "-c", script}; }

void expect_one_row_for_python(const Command& options) {
  const Profile profile =
      Trial().run(options, python("print(sum(len(str(i * 0.5)) for i in range(600000)))")).profile;
  const auto is_pythons = [](const Loop& loop) { return loop.module.find("/python3") != std::string::npos; };
  ASSERT_EQ(std::ranges::count_if(profile.loops, is_pythons), 1);
  const Loop& row = *std::ranges::find_if(profile.loops, is_pythons);
  EXPECT_EQ(row.kind, RowKind::interpreter);
  EXPECT_EQ(row.place.function, "Python interpreter");
  EXPECT_GT(row.thread_seconds, profile.total.thread_seconds / 3);
  EXPECT_EQ(row.placement, std::nullopt);
}

TEST(Interpreter, IsOneRowWithoutARoof) { expect_one_row_for_python({}); }

TEST(Interpreter, IsOneRowInAnExactRunToo) { expect_one_row_for_python({"--exact"}); }

// OpenBLAS's kernels have no unwind data, and move the stack pointer by many kilobytes.
TEST(Interpreter, ItsLibrariesShowTheirNativeCallers) {
  require_counting();
  const Profile profile =
      Trial{.wrapper = {"OPENBLAS_NUM_THREADS=1"}}.run({}, numpy_products(12, 1200)).profile;
  const auto most_flops = std::ranges::max_element(
      profile.loops, {}, [](const Loop& loop) { return loop.work ? loop.work->flops() : 0; });
  ASSERT_NE(most_flops, profile.loops.end());
  ASSERT_THAT(most_flops->callers, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(most_flops->callers.front().place.function, HasSubstr("dgemm"));
  EXPECT_THAT(most_flops->call_chain, testing::IsSupersetOf({"cblas_dgemm", "the Python interpreter"}));
}

TEST(GeneratedCode, IsNamedFromItsPerfMap) {
  const std::string name = "LazyCompile:*step <a.js>:3";
  const Profiled profiled = Trial().run({}, program("generated_code", chain_length, {name}));
  std::filesystem::remove(lines_of(profiled.outcome.output).front());
  const Loop& row = hottest(profiled.profile);
  EXPECT_EQ(row.kind, RowKind::generated);
  EXPECT_EQ(row.place.function, name);
  EXPECT_EQ(row.work, std::nullopt);
  EXPECT_THAT(row.no_rate_reason.value_or(""), HasSubstr("generated code"));
}

TEST(GeneratedCode, IsOneRowWithoutAMap) {
  EXPECT_EQ(hottest(Trial().run({}, program("generated_code", chain_length)).profile).place.function,
            "generated code");
}

}  // namespace
}  // namespace rafter::test
