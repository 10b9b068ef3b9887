#include "probe/cpu/measure.hpp"

#include <gmock/gmock.h>

#include <map>

#include "model/ridges.hpp"
#include "probe/cpu/buffer.hpp"
#include "probe/cpu/roofs.hpp"
#include "schema/names.hpp"

namespace rafter::probe {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Schedule one_round;
constexpr uint64_t plenty_bytes = 512 * mebibyte;

// Described CPUs with small caches, which all run on the first real one.
std::vector<Cpu> small_cpus(int count) {
  std::vector<Cpu> cpus;
  cpus.reserve(count);
  for (int core = 0; core < count; ++core) {
    cpus.push_back({.number = granted_topology().cpus.front().number,
                    .core = core,
                    .caches = {{core, 32 * kibibyte}, {core, 256 * kibibyte}, {0, 4 * mebibyte}}});
  }
  return cpus;
}

}  // namespace

TEST(Measure, TrafficCountsWriteAllocateBeyondL1) {
  const std::vector<Cpu> cpus = small_cpus(1);
  const std::map<Pattern, double> traffic_per_core_byte{{Pattern::store, 2},
                                                        {Pattern::copy, 1.5},
                                                        {Pattern::scale, 1.5},
                                                        {Pattern::add, 4.0 / 3},
                                                        {Pattern::triad, 4.0 / 3}};
  Roofs wanted = list_roofs(cpus, std::vector{1});
  // Without this roof to compare with, no processor is seen to evade write-allocate.
  std::erase_if(wanted.memory, [](const MemoryRoof& roof) {
    return roof.level == Level::dram && roof.pattern == Pattern::update;
  });
  const Roofs roofs = measure_roofs(cpus, wanted, plenty_bytes, one_round);
  ASSERT_EQ(roofs.memory.size(), wanted.memory.size());
  for (const MemoryRoof& roof : roofs.memory) {
    const bool allocates = roof.level != Level::l1 && traffic_per_core_byte.contains(roof.pattern);
    EXPECT_DOUBLE_EQ(roof.gbytes_per_s / roof.core_gbytes_per_s,
                     allocates ? traffic_per_core_byte.at(roof.pattern) : 1)
        << name_of(roof.level) << ' ' << name_of(roof.pattern);
  }
}

TEST(Measure, FlopsPerCycleAreOfACoreWhateverItsThreads) {
  std::vector<Cpu> cpus = small_cpus(4);
  for (Cpu& cpu : cpus) cpu.core /= 2;
  const Roofs wanted{{{Precision::fp64, ComputeKind::scalar, 64, 4}}};
  const ComputeRoof roof = measure_roofs(cpus, wanted, plenty_bytes, one_round).compute.at(0);
  EXPECT_NEAR(*roof.flops_per_cycle * *roof.clock_ghz * 2 / roof.gflops, 1, 1e-9);
}

TEST(Measure, WithTooLittleMemoryDramIsUnknownRatherThanACache) {
  const Roofs wanted{.memory = {{Level::l2, Pattern::load, 1}, {Level::dram, Pattern::load, 1}}};
  const Roofs roofs = measure_roofs(small_cpus(1), wanted, 6 * mebibyte, one_round);
  EXPECT_THAT(roofs.memory, ElementsAre(testing::Field(&MemoryRoof::level, Level::l2)));
  EXPECT_THAT(roofs.notes,
              Contains("DRAM has no roof on 1 thread: there is too little memory to overflow the caches."));
  EXPECT_LE(measure_roofs(small_cpus(1), wanted, 32 * mebibyte, one_round).memory.at(1).working_set_bytes,
            32 * mebibyte);
}

TEST(Measure, RemoteMemoryIsMeasuredOnlyWhereItCanBePlaced) {
  std::vector<Cpu> cpus = small_cpus(1);
  const Roofs wanted{.memory = {{Level::dram, Pattern::load_remote, 1}}};
  cpus[0].remote_node = 1000;
  const Roofs refused = measure_roofs(cpus, wanted, 32 * mebibyte, one_round);
  EXPECT_TRUE(refused.memory.empty());
  EXPECT_THAT(refused.notes, Contains(HasSubstr("another NUMA node")));

  cpus[0].remote_node = granted_topology().cpus.front().node;
  if (!Buffer(mebibyte).bind_to_node(*cpus[0].remote_node)) GTEST_SKIP() << "this system forbids mbind";
  EXPECT_EQ(measure_roofs(cpus, wanted, 32 * mebibyte, one_round).memory.size(), 1);
}

TEST(Measure, EachKindOfCoreHasItsOwnRoofsEvenBeyondTheQuota) {
  Host host{.topology = {.cpus = small_cpus(3), .kind_names = {"big", "little"}},
            .limits = {.quota_cpus = 0.5},
            .spare_bytes = 64 * mebibyte};
  host.topology.cpus[2].kind = 1;
  host.topology.cpus[2].caches.pop_back();
  Progress silent;
  const Machine machine = measure_machine(host, silent, {one_round, one_round, one_round});
  EXPECT_EQ(machine.threads, 1);
  EXPECT_THAT(model::measured_thread_counts(machine.compute, machine.memory), ElementsAre(1));
  EXPECT_THAT(machine.notes, Contains(HasSubstr("quota is 0.5 CPUs")));
  ASSERT_EQ(machine.core_kinds.size(), 2);
  const CoreKind& little = machine.core_kinds[1];
  EXPECT_EQ(little.compute.size(), machine.compute.size());
  EXPECT_EQ(little.levels.size(), 3);
  EXPECT_EQ(std::ranges::count(little.memory, Level::l3, &MemoryRoof::level), 0);
}

}  // namespace rafter::probe
