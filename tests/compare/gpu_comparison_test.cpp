#include "compare/gpu_comparison.hpp"

#include <gmock/gmock.h>

#include "report/gpu/change_text.hpp"

namespace rafter::compare {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

GpuReport launching(const std::vector<std::string>& names) {
  GpuReport report;
  for (const std::string& name : names) report.kernels.push_back({.name = name, .launches = 1});
  return report;
}

TEST(GpuComparison, MatchesKernelsByName) {
  using Pair = GpuComparison::Pair;
  EXPECT_THAT(compare_gpu_reports({launching({"a", "b", "c", "d"}), launching({"c", "x", "a"})}).kernels,
              ElementsAre(Pair{2, 0}, Pair{std::nullopt, 1}, Pair{0, 2}, Pair{1, std::nullopt},
                          Pair{3, std::nullopt}));
  EXPECT_THAT(compare_gpu_reports({launching({"a", "naive"}), launching({"tiled", "a"})}).kernels,
              ElementsAre(Pair{1, 0}, Pair{0, 1}));
  EXPECT_THAT(compare_gpu_reports({launching({"a", "a"}), launching({"a", "a"})}).kernels,
              ElementsAre(Pair{0, 0}, Pair{1, 1}));
}

TEST(GpuComparison, TellsWhatWentStayedAndCame) {
  GpuReport before = launching({"naive"}), after = launching({"tiled"});
  before.kernels[0].counts = {.store_requests = 10, .store_sectors = 320};
  after.kernels[0].counts = {.store_requests = 10, .store_sectors = 40};
  before.kernels[0].findings = {{GpuFindingKind::uncoalesced}, {GpuFindingKind::few_blocks}};
  after.kernels[0].findings = {
      {GpuFindingKind::few_blocks}, {GpuFindingKind::bank_conflict}, {GpuFindingKind::bank_conflict}};
  after.errors = {{GpuErrorKind::race}};
  EXPECT_THAT(report::to_terminal(report::change_document(compare_gpu_reports({before, after})), {}),
              AllOf(HasSubstr("tiled, which was naive"), ContainsRegex("Global sectors +320 +40 +0.125\n"),
                    ContainsRegex("Sectors a store +32.0 +4.0\n"), Not(HasSubstr("Atomics")),
                    HasSubstr("no longer found: uncoalesced\n"), HasSubstr("still found: few-blocks\n"),
                    HasSubstr("newly found: bank-conflict\n"), HasSubstr("newly found: race\n")));
}

}  // namespace
}  // namespace rafter::compare
