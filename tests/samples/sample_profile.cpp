#include "samples/sample_profile.hpp"

#include <cmath>

namespace rafter::samples {
namespace {

void add_compute_roofs(Machine& machine, Precision precision, int threads) {
  const double scale = threads * 64.0 / element_bits(precision);
  const int scalar_bits = element_bits(precision);
  machine.compute.insert(machine.compute.end(),
                         {{precision, ComputeKind::chain, scalar_bits, threads, 1.0 * threads},
                          {precision, ComputeKind::scalar, scalar_bits, threads, 6.0 * threads},
                          {precision, ComputeKind::add, 256, threads, 24 * scale},
                          {precision, ComputeKind::fma, 128, threads, 24 * scale},
                          {precision, ComputeKind::fma, 256, threads, 48 * scale},
                          {precision, ComputeKind::fma_add, 256, threads, 72 * scale}});
}

void add_memory_roofs(Machine& machine, Level level, int threads, double load) {
  const auto add = [&](Pattern pattern, double traffic, double core_share) {
    machine.memory.push_back(
        {level, pattern, threads, traffic, traffic * (level == Level::l1 ? 1 : core_share)});
  };
  add(Pattern::load, load, 1);
  add(Pattern::store, load, 0.5);
  add(Pattern::update, 1.5 * load, 1);
  add(Pattern::copy, 1.2 * load, 2.0 / 3);
  add(Pattern::triad, 1.2 * load, 0.75);
  if (level == Level::dram) add(Pattern::triad_nt, 1.1 * load, 1);
}

uint64_t count_of(double giga_per_s, double seconds) { return std::llround(giga_per_s * seconds * 1e9); }

}  // namespace

Machine sample_machine() {
  Machine machine{.name = "Sample CPU", .threads = 2, .clock_ghz = 3};
  machine.levels = {
      {.level = Level::l1, .usable_bytes = 32 << 10, .instances = 2},
      {.level = Level::l2, .usable_bytes = 512 << 10, .instances = 2},
      {.level = Level::l3, .reported_bytes = 32 << 20, .usable_bytes = 16 << 20, .sharing_threads = 2},
      {.level = Level::dram, .sharing_threads = 2}};
  for (const int threads : {1, 2}) {
    add_compute_roofs(machine, Precision::fp32, threads);
    add_compute_roofs(machine, Precision::fp64, threads);
    add_memory_roofs(machine, Level::l1, threads, 192 * threads);
    add_memory_roofs(machine, Level::l2, threads, 96 * threads);
    add_memory_roofs(machine, Level::l3, threads, 72 * threads);
    add_memory_roofs(machine, Level::dram, threads, 10 + 10 * threads);
  }
  return machine;
}

Loop sample_loop(const std::string& function, const LoopRates& rates) {
  const double seconds = rates.seconds;
  Work work{.instructions = count_of(rates.instructions_per_ns, seconds),
            .fma_flops = count_of(rates.gflops * rates.fma_share, seconds),
            .load_bytes = count_of(rates.load_gbytes_per_s, seconds),
            .store_bytes = count_of(rates.store_gbytes_per_s, seconds)};
  if (rates.gflops > 0) work.flops_by_class[rates.flop_class] = count_of(rates.gflops, seconds);
  Loop loop{.id = function,
            .place = {function, "/src/solver.c", 12},
            .module = "/bin/solver",
            .address = 0x1a40,
            .samples = static_cast<uint64_t>(1000 * seconds * rates.concurrency),
            .seconds = seconds,
            .thread_seconds = seconds * rates.concurrency,
            .work = work};
  if (const auto bytes = rates.footprint_bytes) {
    loop.footprint = {static_cast<uint64_t>(static_cast<double>(*bytes) / rates.concurrency), *bytes};
  }
  return loop;
}

Profile profile_of(std::vector<Loop> loops) {
  Profile profile{
      .command = {"./solver", "--size", "4000"}, .loops = std::move(loops), .machine = sample_machine()};
  Totals& total = profile.total;
  total = {.work = Work{}, .coverage = 0.99, .counting_seconds = 2.5};
  for (const Loop& loop : profile.loops) {
    total.seconds += loop.seconds;
    total.thread_seconds += loop.thread_seconds;
    total.samples += loop.samples;
    total.work->add(loop.work.value_or(Work{}));
  }
  return profile;
}

Profile sample_profile() {
  Loop triad = sample_loop("triad", {.gflops = 1.44,
                                     .load_gbytes_per_s = 11.52,
                                     .store_gbytes_per_s = 5.76,
                                     .footprint_bytes = large,
                                     .seconds = 2});
  triad.last_line = 14;
  triad.inner_loops = {{.address = 0x1a60,
                        .line = 13,
                        .share = 0.98,
                        .instructions = 6,
                        .flops = 8,
                        .arithmetic = 1,
                        .loads = 2,
                        .stores = 1,
                        .chain = Chain{.line = 13, .others = 1}}};
  triad.thread_spread = {1, 2, 2};
  triad.page_faults = 1018;
  triad.remote_share = 0.125;
  triad.callers = {{{"main", "/src/main.c", 40}, 0.75}, {{"restart"}, 0.25}};
  Loop product = sample_loop("dgemm_kernel", {.gflops = 43.2,
                                              .load_gbytes_per_s = 60,
                                              .store_gbytes_per_s = 1,
                                              .instructions_per_ns = 9,
                                              .footprint_bytes = large});
  product.place = {"dgemm_kernel"};
  product.module = "/lib/libblas.so.3";
  Loop strided = sample_loop("column_sums", {.gflops = 0.2,
                                             .flop_class = scalar,
                                             .fma_share = 0,
                                             .load_gbytes_per_s = 1.6,
                                             .footprint_bytes = large,
                                             .seconds = 0.6});
  strided.callees = {{"exp", 0.1}};
  Loop uncounted = sample_loop("read_mesh", {.seconds = 0.2});
  uncounted.kind = RowKind::function;
  uncounted.work.reset();
  uncounted.no_rate_reason = "its code could not be copied safely";

  Profile profile = profile_of({triad, product, strided, uncounted});
  profile.other = {{.kind = OtherKind::kernel, .thread_seconds = 0.15, .page_faults = 65536},
                   {.kind = OtherKind::minor, .thread_seconds = 0.05, .work = Work{.instructions = 1000}}};
  profile.total.seconds += 0.2;
  profile.total.thread_seconds += 0.2;
  profile.notes = {"The cached roofs no longer hold."};
  return profile;
}

Profile traced_profile() {
  Profile profile = sample_profile();
  profile.total.tracing_seconds = 0.8;
  profile.caches = {{Level::l1, 32 << 10}, {Level::l2, 512 << 10}, {Level::l3, 16 << 20, 16}};
  const auto trace = [](Loop& loop, LevelTraffic l2, LevelTraffic l3, LevelTraffic dram) {
    loop.traffic = {{{Level::l2, l2}, {Level::l3, l3}, {Level::dram, dram}}, 0.02};
  };
  constexpr uint64_t mega = 1'000'000;

  Loop& triad = profile.loops[0];
  constexpr LevelTraffic streamed{34'560 * mega, 11'520 * mega};
  trace(triad, streamed, streamed, streamed);
  triad.placement = {Level::dram,
                     0.96,
                     Standing::at_roof,
                     true,
                     ComputeLimit{48, 0.03},
                     std::nullopt,
                     MemoryLimit{Level::dram, Pattern::triad, false, 18, 0.96, 0, 24}};
  triad.findings = {{FindingKind::write_allocate,
                     "solver.c:12 reads 11.5 GB only to overwrite it. Use non-temporal stores. Expect 1.2x.",
                     1.2, 0.33}};

  Loop& product = profile.loops[1];
  trace(product, {20'000 * mega, 1'600 * mega}, {4'000 * mega, 320 * mega}, {800 * mega, 280 * mega});
  product.placement = {std::nullopt,
                       0.9,
                       Standing::at_roof,
                       true,
                       ComputeLimit{48, 0.9},
                       std::nullopt,
                       MemoryLimit{Level::l1, Pattern::load, false, 192, 0.32}};
  product.findings = {{FindingKind::at_roof, "It is at the compute roof, so only fewer FLOPs can help."}};

  Loop& strided = profile.loops[2];
  trace(strided, {7'680 * mega}, {7'680 * mega}, {4'000 * mega, 0, 2'000 * mega});
  strided.placement = {Level::dram,
                       1.0 / 3,
                       Standing::far_below,
                       true,
                       ComputeLimit{48, 0.004},
                       std::nullopt,
                       MemoryLimit{Level::dram, Pattern::load, false, 4.8, 1.0 / 3, 0, 20}};
  strided.findings = {{FindingKind::strided_access,
                       "solver.c:12 uses 8 bytes of each 64-byte line. Swap the two loops. Expect 6.0x.", 6,
                       0.5}};

  profile.loops[3].no_roof_reason = profile.loops[3].no_rate_reason;
  profile.loops[3].no_traffic_reason = "it was not counted";
  return profile;
}

Profile crowded_profile(int rows) {
  const Profile traced = traced_profile();
  std::vector<Loop> loops;
  for (int row = 1; row <= rows; ++row) {
    Loop loop = traced.loops[(row - 1) % 3];
    loop.id = loop.place.function = "kernel_" + std::to_string(row);
    const double time_scale = 2.0 / row / loop.seconds;
    const double slowed = 1 - (row - 1) * 37 % 100 / 110.0;
    loop.seconds = loop.thread_seconds = loop.seconds * time_scale;
    loop.work = loop.work->scaled(time_scale * slowed);
    const double traffic_scale = time_scale * slowed * (1 - (row - 1) * 53 % 100 / 110.0);
    for (auto& [level, traffic] : loop.traffic->levels) {
      for (uint64_t* bytes : {&traffic.read_bytes, &traffic.written_bytes, &traffic.doubt_bytes})
        *bytes = std::llround(static_cast<double>(*bytes) * traffic_scale);
    }
    loop.placement->roof_fraction *= loop.placement->memory_bound ? traffic_scale / time_scale : slowed;
    loop.findings.front().saved_seconds *= time_scale;
    loops.push_back(loop);
  }
  Profile profile = profile_of(std::move(loops));
  profile.caches = traced.caches;
  return profile;
}

}  // namespace rafter::samples
