#include "profile/rows/function_index.hpp"

#include <gtest/gtest.h>

#include "support/profiling.hpp"

namespace rafter::profile {
namespace {

TEST(FunctionIndex, AColdPartThatIsMetFirstStillJoinsItsFunction) {
  ModuleSet modules;
  Module* module = modules.open(support::program_path("exceptions_static"));
  ASSERT_NE(module, nullptr);
  const auto cold_parts = module->symbols().addresses_of("_Z4stepRdl.cold");
  if (cold_parts.empty()) GTEST_SKIP() << "this compiler gave the throw no part of its own";
  FunctionIndex functions;
  const Function* from_cold_part = functions.at({module, cold_parts[0]});
  EXPECT_EQ(from_cold_part, functions.at({module, module->symbols().addresses_of("_Z4stepRdl").at(0)}));
}

TEST(FunctionIndex, ColdPartsOfStaticFunctionsWithOneNameEachJoinTheirOwn) {
  ModuleSet modules;
  Module* module = modules.open(support::program_path("namesakes"));
  ASSERT_NE(module, nullptr);
  auto cold_parts = module->symbols().addresses_of("step.cold"),
       entries = module->symbols().addresses_of("step");
  if (cold_parts.empty()) GTEST_SKIP() << "this compiler gave the abort no part of its own";
  ASSERT_EQ(cold_parts.size(), 2);
  // The linker keeps the files' order in both sections.
  std::ranges::sort(cold_parts);
  std::ranges::sort(entries);
  FunctionIndex functions;
  for (const size_t file : {1, 0})
    EXPECT_EQ(functions.at({module, cold_parts[file]})->address(), entries.at(file));
}

}  // namespace
}  // namespace rafter::profile
