// The rules that rest on address traces.
#include "diagnose/described_rows.hpp"

namespace rafter::diagnose {
namespace {

using enum FindingKind;

constexpr uint64_t mebibyte = 1 << 20;

// It fetches that many bytes for each access from L2, L3 and DRAM, and writes as many back if it stores.
Stream stream_of(Stream stream, std::array<double, 3> fetched) {
  for (size_t index = 0; index < fetched.size(); ++index) {
    const auto bytes = static_cast<uint64_t>(fetched[index] * static_cast<double>(stream.accesses));
    stream.traffic.levels[static_cast<Level>(index + 1)] = {bytes, stream.stores ? bytes : 0};
  }
  stream.loads |= !stream.stores;
  if (stream.last_address == 0) stream.last_address = large;
  return stream;
}

// Through DRAM, in vectors.
Stream sweep_of(double gbytes, bool stores = false) {
  return stream_of({.stores = stores,
                    .access_bytes = 32,
                    .accesses = static_cast<uint64_t>(gbytes * 1e9 / 32),
                    .stride_bytes = 32,
                    .run_accesses = 100'000},
                   {32, 32, 32});
}

Stream column_walk(int64_t stride_bytes) {
  return stream_of({.access_bytes = 8,
                    .accesses = 200'000'000,
                    .stride_bytes = stride_bytes,
                    .run_accesses = 3000,
                    .reuse = Reuse{Level::l2, 1, 200'000, "f", true}},
                   {64, 8, 8});
}

// A row of one second that does nothing else.
Loop row_with(const std::vector<Stream>& streams, const std::string& name = "f", double concurrency = 1) {
  LoopRates rates{.gflops = 0.1, .instructions_per_ns = 0.5, .concurrency = concurrency};
  Traffic traffic;
  for (const Stream& stream : streams) {
    const double gbytes = static_cast<double>(stream.accesses) * stream.access_bytes / 1e9;
    rates.load_gbytes_per_s += stream.loads ? gbytes : 0;
    rates.store_gbytes_per_s += stream.stores ? gbytes : 0;
    for (const auto& [level, part] : stream.traffic.levels) {
      traffic.levels[level].read_bytes += part.read_bytes;
      traffic.levels[level].written_bytes += part.written_bytes;
    }
  }
  Loop loop = sample_loop(name, rates);
  loop.streams = streams;
  loop.traffic = traffic;
  return loop;
}

Profile traced_rows(std::vector<Loop> loops) {
  Profile profile = profile_of(std::move(loops));
  profile.caches = {
      {Level::l1, 32 << 10, 8, 64, 2}, {Level::l2, 512 << 10, 8, 64, 2}, {Level::l3, 16 * mebibyte, 16}};
  profile.machine.levels.back().latency_ns = 100;
  return profile;
}

Profile traced(const std::vector<Stream>& streams) { return traced_rows({row_with(streams)}); }

TEST(StridedAccess, AlsoSavesTheWriteBacksOfAnUpdateInPlace) {
  Stream stores = column_walk(64);
  stores.loads = !(stores.stores = true);
  for (auto& [level, traffic] : stores.traffic.levels) traffic = {0, 64 * stores.accesses};
  Stream loads = stream_of(column_walk(64), {64, 64, 64});
  loads.reuse.reset();
  EXPECT_GT(finding_in(traced({loads, stores}), strided_access).speedup, 4);
}

TEST(StridedAccess, TellsColumnsFromRecords) {
  const Finding columns = finding_in(traced({column_walk(24'000)}), strided_access);
  EXPECT_THAT(columns.message, AllOf(HasSubstr("uses 8 of the 64 bytes"), HasSubstr("Swap the loops")));
  EXPECT_GT(columns.speedup, 4);
  EXPECT_THAT(finding_in(traced({column_walk(128)}), strided_access).message,
              HasSubstr("arrays of their own"));
}

TEST(StridedAccess, NamesTheCommandThatMayMendCSource) {
  Profile profile = traced({column_walk(24'000)});
  profile.loops[0].place = {"sweep", "my solver.c", 12};
  EXPECT_EQ(finding_in(profile, strided_access).command, "rafter loops 'my solver.c' --line 12 --fix");
  profile.loops[0].place.file = "solver.f90";
  EXPECT_FALSE(finding_in(profile, strided_access).command);
}

TEST(StridedAccess, IsNotBlamedWhereTheLinesAreUsedOrCached) {
  EXPECT_FALSE(gets(traced({stream_of(column_walk(24'000), {1, 1, 1})}), strided_access));
  std::vector<Stream> whole_records(8, stream_of(column_walk(64), {0, 0, 0}));
  whole_records[0] = stream_of(column_walk(64), {64, 64, 64});
  EXPECT_FALSE(gets(traced(whole_records), strided_access));
}

TEST(CacheBlocking, TakesOverWhereSwappingWouldOnlyMoveTheStride) {
  const Profile transposition = traced({column_walk(24'000), sweep_of(1.6, true)});
  EXPECT_FALSE(gets(transposition, strided_access));
  EXPECT_THAT(finding_in(transposition, cache_blocking).message, HasSubstr("Tile both loops"));
}

TEST(CacheBlocking, TellsAProductFromARepeatedSweep) {
  const Stream matrix =
      but(sweep_of(14), [](Stream& stream) { stream.reuse = {Level::dram, 1, large, "f", true}; });
  Stream row = stream_of(sweep_of(14), {32, 0, 0});
  row.run_accesses = 500;
  row.last_address = 500 * 32;
  EXPECT_FALSE(gets(traced({matrix, row}), cache_blocking)) << "the same vector in each sweep";
  row.last_address *= 20;
  EXPECT_THAT(finding_in(traced({matrix, row}), cache_blocking).message,
              HasSubstr("the same 256 MiB from DRAM"));
}

TEST(LayerCondition, GivesTheBlockThatFits) {
  std::vector<Stream> streams{sweep_of(4), sweep_of(4), sweep_of(4), sweep_of(4, true)};
  for (const int row : {0, 1}) streams[row].reuse = {Level::dram, 1, 64 * mebibyte, "f"};
  streams[1].offset_bytes = 16 * mebibyte;
  streams[2].offset_bytes = 32 * mebibyte;
  streams[3].array = 1;
  const Finding finding = finding_in(traced(streams), layer_condition);
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("reads each row 3 times from DRAM: 3 rows take 48 MiB, and 16 MiB of L3"),
                    HasSubstr("to 10,000 elements")));
  EXPECT_NEAR(finding.speedup, 40.0 / 24, 0.05);
  for (const int row : {0, 1}) streams[row].reuse->is_own = true;
  EXPECT_FALSE(gets(traced(streams), layer_condition)) << "three parts of one allocation, each swept again";
}

TEST(SetConflict, IsClaimedOnlyFromBitsWithinAPage) {
  const auto crowded = [](int64_t stride_bytes, Level level) {
    Stream stream = stream_of(column_walk(stride_bytes), {64, level == Level::l3 ? 64.0 : 0, 0});
    stream.conflict_share = 0.9;
    stream.reuse = {level, 1, 6000, "f", true};
    return traced({stream});
  };
  EXPECT_THAT(finding_in(crowded(4096, Level::l2), set_conflict).message,
              HasSubstr("Pad each row by 64 bytes"));
  EXPECT_FALSE(gets(crowded(4096, Level::l2), strided_access));
  EXPECT_TRUE(gets(crowded(8192, Level::l3), set_conflict));
  EXPECT_FALSE(gets(crowded(8192 + 64, Level::l3), set_conflict));
}

TEST(WriteAllocate, IsForWholeLinesThatAreNotRead) {
  std::vector<Stream> triad{sweep_of(5), sweep_of(5), sweep_of(5, true)};
  // 20 GB at 24 GB/s, then 15 at 22.
  EXPECT_NEAR(finding_in(traced(triad), write_allocate).speedup, 1.22, 0.03);
  triad[2].loads = true;
  EXPECT_FALSE(gets(traced(triad), write_allocate));
}

TEST(Fusion, JoinsALoopToTheOneBeforeIt) {
  const Stream taken =
      but(sweep_of(16), [](Stream& stream) { stream.reuse = {Level::dram, 1, large, "first"}; });
  Loop first = row_with({sweep_of(16)}, "first"), second = row_with({taken}, "second");
  first.callers = {{{"step", "/src/main.c", 20}, 1}};
  second.callers = {{{"step", "/src/main.c", 21}, 1}};
  const Finding finding = finding_in(traced_rows({second, first}), fusion);
  EXPECT_NEAR(finding.speedup, 2, 0.1);
  EXPECT_NEAR(finding.saved_seconds, 1, 0.05);

  EXPECT_FALSE(
      gets(traced_rows({second, but(first, [](Loop& loop) { loop.callers[0].place.line = 22; })}), fusion));
  first.inner_loops = {{.share = 1, .chain = Chain{.adds = 1, .is_reduction = true}}};
  EXPECT_FALSE(gets(traced_rows({second, first}), fusion)) << "the second may need its sum";
}

TEST(LatencyBound, NeedsTheMissesToExplainTheTime) {
  const auto jumping = [](uint64_t accesses) {
    return row_with({stream_of({.access_bytes = 8, .accesses = accesses}, {64, 64, 64})});
  };
  Loop list = jumping(9'000'000);
  list.inner_loops = {{.share = 1, .instructions = 50, .loads = 1, .chased_loads = 1}};
  EXPECT_THAT(finding_in(traced_rows({list}), latency_bound).message,
              AllOf(HasSubstr("follows pointers"), HasSubstr("waits 111 ns")));
  EXPECT_THAT(finding_in(traced_rows({jumping(50'000'000)}), latency_bound).message,
              HasSubstr("Sort the indices"));
  EXPECT_FALSE(gets(traced_rows({jumping(1'000'000)}), latency_bound));
}

Stream splitting(double gbytes, double split_share, bool stores) {
  return but(stream_of(sweep_of(gbytes, stores), {0, 0, 0}),
             [&](Stream& stream) { stream.split_share = split_share; });
}

Profile row_in_l1(const std::vector<Stream>& streams) {
  Loop loop = row_with(streams);
  loop.inner_loops = {{.share = 1, .instructions = 5, .calls = 1, .unseen_calls = 1}};
  return traced_rows({loop});
}

TEST(Misaligned, SparesAStencilsNeighbours) {
  EXPECT_TRUE(gets(row_in_l1({splitting(50, 0.5, false), splitting(50, 0.5, true)}), misaligned));
  EXPECT_FALSE(gets(row_in_l1({splitting(100, 0.5, false), splitting(50, 0, true)}), misaligned));
}

TEST(Misaligned, PromisesNoMoreThanTheRoofLeaves) {
  Profile profile = row_in_l1({splitting(50, 0.5, false), splitting(50, 0.5, true)});
  const double speedup = finding_in(profile, misaligned).speedup;
  place_and_diagnose(profile);
  EXPECT_GT(speedup, 1);
  EXPECT_LE(speedup, 1.001 / profile.loops[0].placement.value().roof_fraction);
}

TEST(FalseSharing, NeedsThreadsSideBySide) {
  Stream counter =
      stream_of({.stores = true, .access_bytes = 8, .accesses = 100'000'000, .stride_bytes = 0}, {0, 0, 0});
  EXPECT_FALSE(gets(traced_rows({row_with({counter}, "f", 2)}), false_sharing));
  counter.falsely_shared_share = 1;
  EXPECT_THAT(finding_in(traced_rows({row_with({counter}, "f", 2)}), false_sharing).message,
              HasSubstr("100 M times"));
  EXPECT_FALSE(gets(traced_rows({row_with({counter}, "f", 1)}), false_sharing));
}

}  // namespace
}  // namespace rafter::diagnose
