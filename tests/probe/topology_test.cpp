#include "probe/cpu/topology.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "probe/cpu/buffer.hpp"
#include "probe/cpu/host.hpp"
#include "probe/cpu/measure.hpp"
#include "probe/cpu/roofs.hpp"
#include "probe/cpu/working_sets.hpp"
#include "probe/described_machine.hpp"

namespace rafter::probe {

using testing::Each;
using testing::ElementsAre;

TEST(Topology, ThreadsSpreadOverPackagesThenCachesThenCoresAndSiblingsComeLast) {
  const std::vector<Cpu> all = DescribedMachine(two_epycs).whole().cpus;
  const std::span cpus(all);
  ASSERT_EQ(cpus.size(), 256);
  EXPECT_EQ(count_distinct(cpus.first(2), &Cpu::package), 2);
  EXPECT_EQ(describe_levels(cpus.first(16))[2].instances, 16);
  EXPECT_EQ(count_distinct(cpus.first(128), &Cpu::core), 128);
  EXPECT_EQ(describe_levels(cpus)[0].sharing_threads, 2);
  EXPECT_EQ(describe_levels(cpus)[2].sharing_threads, 16);
}

TEST(Topology, OnlyGrantedCpusCountAndALoneSiblingIsAWholeCore) {
  const std::vector<Cpu> cpus = DescribedMachine(two_epycs).grant({0, 1, 3}).cpus;
  EXPECT_THAT(cpu_numbers(cpus), ElementsAre(0, 3, 1));
  EXPECT_THAT(thread_counts(cpus), ElementsAre(1, 2, 3));
  EXPECT_THROW(DescribedMachine(two_epycs).grant({999}), UserError);
}

TEST(Topology, ThreadCountsIncludeOneThreadOnEachCore) {
  EXPECT_THAT(thread_counts(DescribedMachine(one_xeon).whole().cpus),
              ElementsAre(1, 2, 4, 8, 16, 32, 56, 64, 112));
}

TEST(Topology, RemoteMemoryIsInTheOtherPackageAndIsNotHighBandwidthMemory) {
  const std::vector<Cpu> cpus =
      DescribedMachine("pack:2 group:2 [numa] [numa] core:2 pu:1").grant({0, 6}).cpus;
  EXPECT_EQ(cpus[0].node, 0);
  EXPECT_EQ(cpus[0].remote_node, 4);
  EXPECT_EQ(cpus[1].node, 6);
  EXPECT_EQ(cpus[1].remote_node, 2);
}

TEST(Topology, RemoteRoofsAreListedOnlyWithSeveralNodes) {
  const auto remote_roofs = [](const char* description) {
    const std::vector<Cpu> cpus = DescribedMachine(description).whole().cpus;
    return std::ranges::count(list_roofs(cpus, thread_counts(cpus)).memory, Pattern::load_remote,
                              &MemoryRoof::pattern);
  };
  EXPECT_EQ(remote_roofs(two_epycs), 2);
  EXPECT_EQ(remote_roofs(one_xeon), 0);
}

TEST(Topology, UndescribedCachesHaveNoSizeAndNoWorkingSetUntilSwept) {
  std::vector<Cpu> cpus = DescribedMachine("pack:1 core:4 pu:1").whole().cpus;
  ASSERT_EQ(cpus[0].caches.size(), 3);
  EXPECT_EQ(cpus[0].caches[0].reported_bytes, std::nullopt);
  EXPECT_EQ(working_set_bytes(cpus, cpus[0], Level::l1), std::nullopt);
  cpus[0].caches[0].usable_bytes = 64 * kibibyte;
  EXPECT_EQ(working_set_bytes(cpus, cpus[0], Level::l1), 32 * kibibyte);
}

TEST(CoreKinds, FastCoresComeFirstThenSmallCoresThenSiblings) {
  DescribedMachine hybrid("pack:1 l3:1(size=30MiB) l2:4(size=2MiB) l1d:1(size=32KiB) core:1 pu:2");
  hybrid.add_kind("0-3", 0, "CoreType", "IntelAtom");
  hybrid.add_kind("4-7", 1, "CoreType", "IntelCore");
  const Topology topology = hybrid.grant({0, 2, 4, 5, 6, 7});
  EXPECT_THAT(cpu_numbers(topology.cpus), ElementsAre(4, 6, 0, 2, 5, 7));
  EXPECT_THAT(topology.kind_names,
              ElementsAre("IntelCore, 2 MiB L2, 30 MiB L3", "IntelAtom, 2 MiB L2, 30 MiB L3"));
  EXPECT_EQ(hybrid.grant({0, 2}).kind_names.size(), 1);
}

TEST(CoreKinds, FavouredCoresAreNoKindOfTheirOwnButMuchSlowerOnesAre) {
  DescribedMachine machine("pack:1 l2:6(size=1MiB) l1d:1(size=32KiB) core:1 pu:1");
  machine.add_kind("0-1", 0, "FrequencyMaxMHz", "3300");
  machine.add_kind("2-4", 1, "FrequencyMaxMHz", "4900");
  machine.add_kind("5", 2, "FrequencyMaxMHz", "5200");
  EXPECT_EQ(machine.grant({2, 3, 4, 5}).kind_names.size(), 1);
  EXPECT_THAT(cpu_numbers(machine.whole().cpus), ElementsAre(2, 3, 4, 5, 0, 1));
}

TEST(CoreKinds, CoresWithAnotherCacheAreAnotherKind) {
  DescribedMachine machine("pack:1 l3:2(size=32MiB) l2:2(size=1MiB) l1d:1(size=32KiB) core:1 pu:1");
  machine.set_cache_size(2, HWLOC_OBJ_L3CACHE, 96 * mebibyte);
  EXPECT_THAT(machine.whole().kind_names,
              ElementsAre("kind 1, 1 MiB L2, 96 MiB L3", "kind 2, 1 MiB L2, 32 MiB L3"));
}

void expect_sets_isolate_their_level(std::span<const Cpu> team) {
  const Cpu& cpu = team.back();
  size_t above = 0;
  for (size_t cache = 0; cache < cpu.caches.size(); ++cache) {
    const size_t share = *cpu.caches[cache].reported_bytes / threads_sharing(team, cpu, cache);
    const size_t bytes = working_set_bytes(team, cpu, all_levels[cache]).value();
    EXPECT_GT(bytes, above) << team.size() << " threads, cache " << cache;
    EXPECT_LT(bytes, above + share) << team.size() << " threads, cache " << cache;
    above += share;
  }
  EXPECT_GE(working_set_bytes(team, cpu, Level::dram), 8 * above);
}

TEST(WorkingSets, FitTheirLevelAndOverflowThoseAboveOnEveryNumberOfThreads) {
  for (const char* description : {two_epycs, one_xeon}) {
    const std::vector<Cpu> cpus = DescribedMachine(description).whole().cpus;
    for (const int threads : thread_counts(cpus))
      expect_sets_isolate_their_level(std::span(cpus).first(threads));
  }
}

TEST(WorkingSets, NoneWhereTooLittleOfASharedCacheIsUsable) {
  std::vector<Cpu> cpus = DescribedMachine(one_xeon).whole().cpus;
  for (Cpu& cpu : cpus) cpu.caches[2].usable_bytes = 16 * mebibyte;
  EXPECT_THAT(working_sets(cpus, Level::l3), ElementsAre());
  EXPECT_THAT(working_sets(std::span(cpus).first(2), Level::l3), ElementsAre(4 * mebibyte, 4 * mebibyte));
}

TEST(Grants, AQuotaKeepsTheFirstCpusAndRoundsUp) {
  const std::vector<Cpu> cpus = DescribedMachine(two_epycs).whole().cpus;
  EXPECT_THAT(cpu_numbers(within_quota(cpus, {.quota_cpus = 1.5})), ElementsAre(0, 128));
  EXPECT_EQ(within_quota(cpus, {.quota_cpus = 0.1}).size(), 1);
  EXPECT_EQ(within_quota(cpus, {.quota_cpus = 1000}).size(), 256);
}

TEST(Grants, EachHasItsOwnFingerprintButFreeMemoryDoesNotMatter) {
  const DescribedMachine machine(two_epycs);
  const uint64_t plain = fingerprint({machine.grant({0, 2})});
  EXPECT_EQ(fingerprint({.topology = machine.grant({0, 2}), .spare_bytes = mebibyte}), plain);
  const std::vector others{fingerprint({machine.grant({0, 1})}),
                           fingerprint({machine.grant({0, 2}), {.quota_cpus = 1}}),
                           fingerprint({machine.grant({0, 2}), {}, {"avx512f"}}),
                           fingerprint({DescribedMachine(one_xeon).grant({0, 2})})};
  EXPECT_THAT(others, Each(testing::Ne(plain)));
}

TEST(Features, AreWholeWordsOfTheFirstProcessor) {
  EXPECT_THAT(
      instruction_set_features("processor\t: 0\nflags\t\t: fpu sse2 avx2 fma4 avx512f\nflags\t\t: avx\n"),
      ElementsAre("sse2", "avx2", "avx512f"));
  EXPECT_THAT(instruction_set_features("Features\t: fp asimd sve2 svebf16"), ElementsAre("asimd", "sve2"));
  EXPECT_THAT(instruction_set_features(""), ElementsAre());
}

}  // namespace rafter::probe
