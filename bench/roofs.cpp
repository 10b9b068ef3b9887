#include <fmt/core.h>

#include <map>

#include "base/files.hpp"
#include "frame/benchmark.hpp"
#include "probe/cpu/measure.hpp"
#include "probe/cpu/memory_kernels.hpp"
#include "probe/cpu/roofs.hpp"
#include "roofs_likwid.hpp"
#include "schema/machine_json.hpp"
#include "schema/names.hpp"
#include "support/process.hpp"
#include "support/scratch_folder.hpp"

namespace rafter::bench {
namespace {

// likwid-bench sleeps for a second at each start.
constexpr int rounds = 5;
const Goal level_with_likwid = Goal::at_least(0.98);

struct Refresh {
  Machine machine;
  double seconds = 0;
};

Refresh refresh() {
  const support::ScratchFolder cache;
  const support::Outcome outcome = support::run_checked(
      {"env", "RAFTER_CACHE_DIR=" + cache.path(), RAFTER_COMMAND, "machine", "--refresh", "--json", "-"});
  return {machine_from_json(json::Field::parse(outcome.output, "rafter machine")), outcome.seconds};
}

// Rafter's turn measures one roof again, just as `rafter machine` measures them all.
struct TestBed {
  probe::Host host = probe::this_host();
  Machine machine = refresh().machine;
  std::vector<probe::Cpu> cpus = probe::measured_cpus(host, machine);

  probe::Roofs measure(const probe::Roofs& wanted) const {
    return probe::measure_roofs(cpus, wanted, host.spare_bytes, probe::Effort().roofs);
  }
  bool compares(int threads) const { return threads == 1 || threads == machine.threads; }
};

const TestBed& test_bed() {
  require_likwid();
  static const TestBed only;
  return only;
}

template <Precision Which>
void compare_compute(const Record& record) {
  const TestBed& here = test_bed();
  for (const ComputeRoof& roof : here.machine.compute) {
    const std::optional<std::string> kernel = likwid_kernel(roof);
    if (!kernel || roof.precision != Which || !here.compares(roof.threads)) continue;
    const Comparison measured = interleave(
        rounds, [&] { return here.measure({.compute = {roof}}).compute.at(0).gflops; },
        [&] { return likwid_rate(*kernel, roof, here.cpus); });
    record({fmt::format("{} {} {}-bit", name_of(Which), name_of(roof.kind), roof.vector_bits), roof.threads,
            *kernel, "GFLOP/s", measured, level_with_likwid});
  }
}

template <Level Which, bool NonTemporal = false>
void compare_memory(const Record& record) {
  const TestBed& here = test_bed();
  for (const MemoryRoof& roof : here.machine.memory) {
    const std::optional<std::string> kernel = likwid_kernel(roof, probe::memory_kernels().vector_bits);
    if (!kernel || roof.level != Which || !here.compares(roof.threads)) continue;
    if (name_of(roof.pattern).ends_with("-nt") != NonTemporal) continue;
    const Comparison measured = interleave(
        rounds, [&] { return here.measure({.memory = {roof}}).memory.at(0).core_gbytes_per_s; },
        [&] { return likwid_rate(*kernel, roof, here.cpus); });
    record({fmt::format("{} {}", name_of(Which), name_of(roof.pattern)), roof.threads, *kernel, "GB/s",
            measured, level_with_likwid});
  }
}

// From the makers' optimisation guides: Intel since Haswell and AMD since Zen 2 start two 256-bit FMAs a
// cycle. At 512 bits the figure goes with the product rather than the core, so it is not compared.
bool has_two_256_bit_fma_pipes(const Machine& machine) {
  const std::string cpuinfo = try_read_file("/proc/cpuinfo").value_or("");
  const auto number_after = [&](const std::string& key) {
    const size_t line = cpuinfo.find("\n" + key + "\t");
    return line == std::string::npos ? 0 : std::stoi(cpuinfo.substr(cpuinfo.find(':', line) + 1));
  };
  if (cpuinfo.find("GenuineIntel") != std::string::npos) return machine.core_kinds.empty();
  const std::pair zen_2(0x17, 0x30);
  return cpuinfo.find("AuthenticAMD") != std::string::npos &&
         std::pair(number_after("cpu family"), number_after("model")) >= zen_2;
}

void check_refresh(const Record& record) {
  std::vector<double> seconds;
  std::map<std::pair<Precision, int>, std::vector<double>> flops_per_cycle;
  for (int round = 0; round < rounds; ++round) {
    const Refresh run = refresh();
    seconds.push_back(run.seconds);
    for (const ComputeRoof& roof : run.machine.compute) {
      if (roof.kind != ComputeKind::fma || roof.vector_bits != 256 || !has_two_256_bit_fma_pipes(run.machine))
        continue;
      flops_per_cycle[{roof.precision, roof.threads}].push_back(roof.flops_per_cycle.value());
    }
  }
  const auto threads = static_cast<int>(probe::this_host().topology.cpus.size());
  record({"rafter machine --refresh", threads, "limit for 2 cores", "s",
          compare(seconds, std::vector(rounds, 10.0)), Goal::at_most(1)});
  for (const auto& [key, measured] : flops_per_cycle) {
    const double documented = key.first == Precision::fp64 ? 16 : 32;
    record({fmt::format("{} fma 256-bit", name_of(key.first)), key.second, "documented", "FLOP/cycle",
            compare(measured, std::vector(rounds, documented)), Goal::within(0.05)});
  }
}

const Registration refresh_time("refresh", "the time of rafter machine, and its FLOPs per cycle",
                                check_refresh);
const Registration fp64("roofs-fp64", "fp64 roofs against likwid-bench", compare_compute<Precision::fp64>);
const Registration fp32("roofs-fp32", "fp32 roofs against likwid-bench", compare_compute<Precision::fp32>);
const Registration l1("roofs-l1", "L1 roofs against likwid-bench", compare_memory<Level::l1>);
const Registration l2("roofs-l2", "L2 roofs against likwid-bench, in core bytes", compare_memory<Level::l2>);
const Registration l3("roofs-l3", "L3 roofs against likwid-bench, in core bytes", compare_memory<Level::l3>);
const Registration dram("roofs-dram", "DRAM roofs against likwid-bench, in core bytes",
                        compare_memory<Level::dram>);
const Registration nt("roofs-nt", "DRAM roofs with non-temporal stores against likwid-bench",
                      compare_memory<Level::dram, true>);

}  // namespace
}  // namespace rafter::bench
