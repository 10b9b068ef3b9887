#include "probe/cpu/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "base/calendar.hpp"
#include "model/ridges.hpp"
#include "probe/cpu/compute_kernels.hpp"
#include "probe/cpu/latency.hpp"
#include "probe/cpu/memory_kernels.hpp"
#include "probe/cpu/roofs.hpp"
#include "probe/cpu/size_sweep.hpp"
#include "probe/cpu/working_sets.hpp"

namespace rafter::probe {
namespace {

std::vector<Cpu> cpus_of_kind(std::span<const Cpu> cpus, size_t kind) {
  std::vector<Cpu> chosen;
  std::ranges::copy_if(cpus, std::back_inserter(chosen), [&](const Cpu& cpu) { return cpu.kind == kind; });
  return chosen;
}

void set_usable_bytes(std::span<Cpu> cpus, size_t kind, size_t cache, std::optional<uint64_t> bytes) {
  for (Cpu& cpu : cpus) {
    if (cpu.kind == kind && cache < cpu.caches.size()) cpu.caches[cache].usable_bytes = bytes;
  }
}

// Sweeps the caches of one kind of core, and gives its CPUs the sizes.
CoreKind measure_levels(Host& host, size_t kind, const Effort& effort) {
  std::vector<Cpu>& cpus = host.topology.cpus;
  const Cpu& first = *std::ranges::find(cpus, kind, &Cpu::kind);
  const auto sizes = sweep_usable_sizes(first, host.spare_bytes, effort.sizes);
  for (size_t cache = 0; cache < sizes.size(); ++cache) set_usable_bytes(cpus, kind, cache, sizes[cache]);

  const std::vector<Cpu> alike = cpus_of_kind(cpus, kind);
  CoreKind result{host.topology.kind_names[kind], cpu_numbers(alike),
                  describe_levels(within_quota(alike, host.limits))};
  const std::map<Level, double> latencies = measure_latencies_ns(first, host.spare_bytes, effort.latencies);
  for (MemoryLevel& level : result.levels) {
    if (latencies.contains(level.level)) level.latency_ns = latencies.at(level.level);
  }
  return result;
}

Roofs measure_on(const Host& host, std::span<const Cpu> cpus, std::span<const int> counts,
                 const Effort& effort, Progress& progress, const std::string& what) {
  const auto report = [&](double share_done) { progress.step(what, share_done); };
  report(0);
  return measure_roofs(cpus, list_roofs(cpus, counts), host.spare_bytes, effort.roofs, report);
}

Grant describe_grant(const Host& host) {
  const std::vector<Cpu>& cpus = host.topology.cpus;
  return {cpu_numbers(cpus),
          count_distinct(cpus, &Cpu::core),
          count_distinct(cpus, &Cpu::package),
          count_distinct(cpus, &Cpu::node),
          host.limits.quota_cpus,
          host.limits.memory_bytes};
}

std::vector<std::string> notes_on_limits(const Host& host, int threads) {
  std::vector<std::string> notes;
  if (const auto quota = host.limits.quota_cpus; quota && *quota < threads) {
    notes.push_back(
        fmt::format("The cgroup's quota is {:g} CPUs. The roofs hold while threads run, but over "
                    "time the roofs of all threads are reached {:.0f}% of the time at most.",
                    *quota, 100 * *quota / threads));
  }
  const MemoryKernels kernels = memory_kernels();
  const auto has = [&](const char* feature) { return std::ranges::count(host.features, feature) > 0; };
  const int widest_bits = has("avx512f") ? 512 : has("avx") ? 256 : has("sse2") || has("asimd") ? 128 : 0;
  if (widest_bits > kernels.vector_bits) {
    notes.push_back(
        fmt::format("This processor has {}-bit vectors, but not all that Rafter's kernels of that "
                    "width need. Code that uses them can pass these roofs.",
                    widest_bits));
  }
  if (std::ranges::count(kernels.streams, Pattern::store_nt, &StreamKernel::pattern) == 0) {
    notes.push_back(fmt::format("Non-temporal stores are not measured with {}.", simd_name()));
  }
  return notes;
}

}  // namespace

std::vector<MemoryLevel> describe_levels(std::span<const Cpu> team) {
  const Cpu& cpu = team.front();
  std::vector<MemoryLevel> levels;
  for (size_t index = 0; index < cpu.caches.size(); ++index) {
    const Cache& cache = cpu.caches[index];
    std::set<int> instances;
    for (const Cpu& other : team) {
      if (index < other.caches.size()) instances.insert(other.caches[index].instance);
    }
    levels.push_back({.level = all_levels[index],
                      .reported_bytes = cache.reported_bytes,
                      .usable_bytes = cache.usable_bytes,
                      .sharing_threads = threads_sharing(team, cpu, index),
                      .instances = static_cast<int>(instances.size()),
                      .line_bytes = cache.line_bytes,
                      .associativity = cache.associativity,
                      .is_inclusive = cache.is_inclusive});
    if (!cache.usable_bytes)
      levels.back().no_size_reason = "the sweep showed no step in bandwidth where it ends";
  }
  levels.push_back({.level = Level::dram,
                    .sharing_threads = static_cast<int>(std::ranges::count(team, cpu.node, &Cpu::node)),
                    .instances = count_distinct(team, &Cpu::node),
                    .no_size_reason = "it is not a cache"});
  return levels;
}

Machine measure_machine(const Host& unswept_host, Progress& progress, const Effort& effort) {
  Host host = unswept_host;
  std::vector<CoreKind> kinds;
  for (size_t kind = 0; kind < host.topology.kind_names.size(); ++kind) {
    progress.step("Finding the sizes and latencies of the caches",
                  1.0 * kind / host.topology.kind_names.size());
    kinds.push_back(measure_levels(host, kind, effort));
  }

  const std::vector<Cpu> cpus = within_quota(host.topology.cpus, host.limits);
  const Roofs roofs = measure_on(host, cpus, thread_counts(cpus), effort, progress, "Measuring the roofs");
  Machine machine{.name = host.topology.name,
                  .threads = static_cast<int>(cpus.size()),
                  .levels = describe_levels(cpus),
                  .compute = roofs.compute,
                  .memory = roofs.memory,
                  .features = host.features,
                  .simd = simd_name(),
                  .measured_at = format_utc(std::time(nullptr)),
                  .grant = describe_grant(host)};
  for (size_t i = 0; i < machine.levels.size(); ++i)
    machine.levels[i].latency_ns = kinds.front().levels[i].latency_ns;
  machine.clock_ghz =
      model::roofs_measured_on(machine.threads, machine.compute, {}).peak(Precision::fp64)->clock_ghz;
  machine.ridges = model::ridges_of(machine);
  machine.add_notes(notes_on_limits(host, machine.threads));
  machine.add_notes(roofs.notes);

  for (size_t kind = 0; kinds.size() > 1 && kind < kinds.size(); ++kind) {
    const std::vector<Cpu> alike = within_quota(cpus_of_kind(host.topology.cpus, kind), host.limits);
    std::vector<int> counts{1};
    if (alike.size() > 1) counts.push_back(static_cast<int>(alike.size()));
    const Roofs own = measure_on(host, alike, counts, effort, progress, "Measuring " + kinds[kind].name);
    machine.core_kinds.push_back(
        {kinds[kind].name, kinds[kind].cpus, kinds[kind].levels, own.compute, own.memory});
    machine.add_notes(own.notes);
  }
  progress.end_steps();
  return machine;
}

std::vector<Cpu> measured_cpus(const Host& host, const Machine& machine) {
  std::vector<Cpu> cpus = within_quota(host.topology.cpus, host.limits);
  for (size_t kind = 0; kind < host.topology.kind_names.size(); ++kind) {
    for (const MemoryLevel& level :
         kind < machine.core_kinds.size() ? machine.core_kinds[kind].levels : machine.levels) {
      set_usable_bytes(cpus, kind, static_cast<size_t>(level.level), level.usable_bytes);
    }
  }
  return cpus;
}

}  // namespace rafter::probe
