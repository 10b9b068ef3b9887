#include "probe/cpu/workspace.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "probe/cpu/working_sets.hpp"

namespace rafter::probe {
namespace {

// Each of up to four arrays is padded to a whole page.
constexpr size_t padding_bytes = 16 * kibibyte;
// Several refreshes of the DRAM, and many steps even for a thread that gets a hundredth of the bandwidth.
constexpr double dram_sample_seconds = 4e-3;

}  // namespace

Workspace::Use Workspace::use_of(const MemoryRoof& roof) {
  if (roof.level != Level::dram) return for_caches;
  return roof.pattern == Pattern::load_remote ? for_remote_dram : for_dram;
}

Workspace::Workspace(Team& team, std::span<const Cpu> cpus, std::span<const MemoryRoof> roofs,
                     uint64_t spare_bytes)
    : cpus_(cpus), buffers_(cpus.size()) {
  std::vector<std::array<size_t, uses>> needs(cpus.size());
  for (const MemoryRoof& roof : roofs) {
    const std::vector<size_t> sets = working_sets(cpus.first(roof.threads), roof.level);
    for (size_t thread = 0; thread < sets.size(); ++thread) {
      size_t& need = needs[thread][use_of(roof)];
      need = std::max(need, sets[thread] + padding_bytes);
    }
  }
  auto left_bytes = static_cast<double>(spare_bytes);
  double dram_bytes = 0;
  for (const auto& need : needs) {
    left_bytes -= static_cast<double>(need[for_caches]);
    dram_bytes += static_cast<double>(need[for_dram] + need[for_remote_dram]);
  }
  const double affordable_share = dram_bytes > 0 ? std::clamp(left_bytes / dram_bytes, 0.0, 1.0) : 0;

  for (size_t thread = 0; thread < cpus.size(); ++thread) {
    auto& buffers = buffers_[thread];
    for (const Use use : {for_caches, for_dram, for_remote_dram}) {
      const double share = use == for_caches ? 1 : affordable_share;
      buffers[use].buffer = Buffer(static_cast<size_t>(share * static_cast<double>(needs[thread][use])));
    }
    Buffer& remote = buffers[for_remote_dram].buffer;
    if (remote.bytes() > 0)
      remote_is_bound_ &= cpus[thread].remote_node && remote.bind_to_node(*cpus[thread].remote_node);
  }
  team.run(cpus.size(), [&](size_t thread) {
    for (LongBuffer& source : buffers_[thread]) source.buffer.fill();
  });
}

std::vector<size_t> Workspace::bytes_of_threads(const MemoryRoof& roof) const {
  std::vector<size_t> sets = working_sets(cpus_.first(roof.threads), roof.level);
  for (size_t thread = 0; thread < sets.size(); ++thread) {
    if (roof.level == Level::dram) sets[thread] = buffers_[thread][use_of(roof)].buffer.bytes();
    if (roof.pattern == Pattern::load_no_prefetch) sets[thread] = std::bit_floor(sets[thread]);
  }
  return sets;
}

const char* Workspace::why_not(const MemoryRoof& roof) const {
  const std::span<const Cpu> team = cpus_.first(roof.threads);
  const std::vector<size_t> sets = bytes_of_threads(roof);
  const char* no_fit = "no working set fits it on every thread without also fitting the level above";
  if (sets.empty()) return no_fit;
  if (roof.pattern == Pattern::load_remote && !remote_is_bound_) {
    return "the system refuses to place memory on another NUMA node";
  }
  for (size_t thread = 0; thread < sets.size(); ++thread) {
    if (overflows_levels_above(team, team[thread], roof.level, sets[thread])) continue;
    return roof.level == Level::dram ? "there is too little memory to overflow the caches" : no_fit;
  }
  return nullptr;
}

MemoryExperiment Workspace::stream_experiment(const MemoryRoof& roof, const StreamKernel& kernel) {
  const std::span<const Cpu> team = cpus_.first(roof.threads);
  const std::vector<size_t> sets = bytes_of_threads(roof);
  Experiment experiment;
  if (roof.level == Level::dram) experiment.sample_seconds = dram_sample_seconds;
  for (size_t thread = 0; thread < team.size(); ++thread) {
    LongBuffer& source = buffers_[thread][use_of(roof)];
    experiment.tasks.push_back(
        roof.level == Level::dram ? streaming_task(kernel, kernels_, source, cached_bytes(team, team[thread]))
                                  : resident_task(kernel, kernels_, source.buffer, sets[thread]));
  }
  const double accesses = kernel.loads + kernel.stores;
  const double allocations = kernel.write_allocates && roof.level != Level::l1 ? kernel.stores : 0;
  return {experiment, (accesses + allocations) / accesses, std::reduce(sets.begin(), sets.end())};
}

MemoryExperiment Workspace::scattered_experiment(const MemoryRoof& roof) {
  const std::span<const Cpu> team = cpus_.first(roof.threads);
  const std::vector<size_t> sets = bytes_of_threads(roof);
  MemoryExperiment result{{}, 1, 0};
  for (size_t thread = 0; thread < team.size(); ++thread) {
    const size_t bytes = sets[thread];
    const size_t warm_up_bytes = roof.level == Level::dram ? cached_bytes(team, team[thread]) : 3 * bytes;
    result.experiment.tasks.push_back(scattered_task(kernels_, buffers_[thread][use_of(roof)].buffer, bytes,
                                                     line_bytes_of(team[thread]), warm_up_bytes));
    result.working_set_bytes += bytes;
  }
  return result;
}

std::vector<MemoryExperiment> Workspace::experiments_for(const MemoryRoof& roof) {
  if (why_not(roof) != nullptr) return {};
  if (roof.pattern == Pattern::load_no_prefetch) return {scattered_experiment(roof)};
  const Pattern pattern = roof.pattern == Pattern::load_remote ? Pattern::load : roof.pattern;
  std::vector<MemoryExperiment> experiments;
  for (const StreamKernel& kernel : kernels_.streams) {
    if (kernel.pattern == pattern) experiments.push_back(stream_experiment(roof, kernel));
  }
  return experiments;
}

}  // namespace rafter::probe
