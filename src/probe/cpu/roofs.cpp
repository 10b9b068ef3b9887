#include "probe/cpu/roofs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "base/units.hpp"
#include "model/ridges.hpp"
#include "probe/cpu/compute_kernels.hpp"
#include "probe/cpu/working_sets.hpp"
#include "probe/cpu/workspace.hpp"
#include "schema/names.hpp"

namespace rafter::probe {
namespace {

bool measures(const ComputeKernel& kernel, const ComputeRoof& roof) {
  return kernel.precision == roof.precision && kernel.kind == roof.kind &&
         kernel.vector_bits == roof.vector_bits;
}

// Its work is in FLOPs.
Experiment compute_experiment(const ComputeKernel& kernel, int threads) {
  constexpr size_t iterations_per_step = 2048;
  const Task task{[kernel] {
    kernel.run(iterations_per_step);
    return static_cast<double>(iterations_per_step * kernel.flops_per_iteration);
  }};
  // An Intel core takes up to 0.7 ms to change its clock for another width of vector.
  return {.tasks = std::vector(threads, task), .warm_up_seconds = 1e-3, .is_arithmetic = true};
}

// An experiment, and what to do with its rate.
struct Trial {
  Experiment experiment;
  std::function<void(const Rate&)> record;
};

void add_compute_trials(std::span<const Cpu> cpus, ComputeRoof& roof, std::vector<Trial>& trials) {
  roof.gflops = 0;
  const int cores = count_distinct(cpus.first(roof.threads), &Cpu::core);
  const auto record = [&roof, cores](const Rate& rate) {
    if (rate.work_per_second / giga < roof.gflops) return;
    roof.gflops = rate.work_per_second / giga;
    roof.spread = rate.spread;
    roof.clock_ghz = rate.clock_hertz / giga;
    roof.flops_per_cycle = rate.work_per_second / rate.clock_hertz / cores;
  };
  for (const ComputeKernel& kernel : compute_kernels()) {
    if (measures(kernel, roof)) trials.push_back({compute_experiment(kernel, roof.threads), record});
  }
}

void add_memory_trials(Workspace& workspace, MemoryRoof& roof, std::vector<Trial>& trials) {
  roof.gbytes_per_s = roof.core_gbytes_per_s = 0;
  for (MemoryExperiment& way : workspace.experiments_for(roof)) {
    const auto record = [&roof, traffic = way.traffic_per_core_byte,
                         bytes = way.working_set_bytes](const Rate& rate) {
      if (rate.work_per_second / giga < roof.core_gbytes_per_s) return;
      roof.core_gbytes_per_s = rate.work_per_second / giga;
      roof.gbytes_per_s = roof.core_gbytes_per_s * traffic;
      roof.spread = rate.spread;
      roof.working_set_bytes = bytes;
    };
    trials.push_back({std::move(way.experiment), record});
  }
}

void note_unmeasured(const Workspace& workspace, Roofs& roofs) {
  std::map<std::pair<std::string, std::string>, std::set<int>> threads_by_subject_and_reason;
  for (const MemoryRoof& roof : roofs.memory) {
    const char* reason = workspace.why_not(roof);
    std::string subject(name_of(roof.level));
    if (reason != workspace.why_not({roof.level, Pattern::load, roof.threads})) {
      subject += fmt::format("'s {}", name_of(roof.pattern));
    }
    if (reason != nullptr) threads_by_subject_and_reason[{subject, reason}].insert(roof.threads);
  }
  for (const auto& [key, threads] : threads_by_subject_and_reason) {
    std::vector<std::string> counts;
    for (const int count : threads) counts.push_back(std::to_string(count));
    roofs.notes.push_back(fmt::format("{} has no roof on {} thread{}: {}.", key.first,
                                      join_words(counts, "and"), *threads.rbegin() == 1 ? "" : "s",
                                      key.second));
  }
}

}  // namespace

Roofs list_roofs(std::span<const Cpu> cpus, std::span<const int> thread_counts) {
  std::set<Pattern> patterns{Pattern::load_no_prefetch};
  for (const StreamKernel& kernel : memory_kernels().streams) patterns.insert(kernel.pattern);
  Roofs roofs;
  for (const int threads : thread_counts) {
    for (const ComputeKernel& kernel : compute_kernels()) {
      const auto is_listed = [&](const ComputeRoof& roof) {
        return roof.threads == threads && measures(kernel, roof);
      };
      if (std::ranges::any_of(roofs.compute, is_listed)) continue;
      roofs.compute.push_back({kernel.precision, kernel.kind, kernel.vector_bits, threads});
    }
    for (const Level level : all_levels) {
      if (level != Level::dram && static_cast<size_t>(level) >= cpus.front().caches.size()) continue;
      for (const Pattern pattern : patterns) {
        // Nothing is prefetched out of L1.
        if (level != Level::l1 || pattern != Pattern::load_no_prefetch)
          roofs.memory.push_back({level, pattern, threads});
      }
    }
    if (cpus.front().remote_node && (threads == 1 || threads == thread_counts.back())) {
      roofs.memory.push_back({Level::dram, Pattern::load_remote, threads});
    }
  }
  return roofs;
}

Roofs measure_roofs(std::span<const Cpu> cpus, const Roofs& wanted, uint64_t spare_bytes,
                    const Schedule& schedule, const std::function<void(double)>& report) {
  Roofs roofs{wanted.compute, wanted.memory};
  Team team(cpus);
  Workspace workspace(team, cpus, roofs.memory, spare_bytes);
  std::vector<Trial> trials;
  // In this order, each core wakes only once in a round.
  for (const int threads : model::measured_thread_counts(roofs.compute, roofs.memory)) {
    for (ComputeRoof& roof : roofs.compute) {
      if (roof.threads == threads) add_compute_trials(cpus, roof, trials);
    }
    for (MemoryRoof& roof : roofs.memory) {
      if (roof.threads == threads) add_memory_trials(workspace, roof, trials);
    }
  }

  std::vector<Experiment> experiments(trials.size());
  std::ranges::transform(trials, experiments.begin(), &Trial::experiment);
  const std::vector<Rate> rates = measure_interleaved(team, experiments, schedule, report);
  for (size_t i = 0; i < trials.size(); ++i) trials[i].record(rates[i]);

  note_unmeasured(workspace, roofs);
  std::erase_if(roofs.compute, [](const ComputeRoof& roof) { return roof.gflops == 0; });
  std::erase_if(roofs.memory, [](const MemoryRoof& roof) { return roof.gbytes_per_s == 0; });
  if (discount_evaded_write_allocate(roofs.memory)) {
    roofs.notes.emplace_back(
        "Streams of stores reach DRAM here without fetching their lines first. Where the "
        "rates show that, the DRAM roofs count no write-allocate.");
  }
  if (!team.is_pinned())
    roofs.notes.emplace_back("The system refused to pin the threads, so the roofs may be low.");
  if (std::ranges::any_of(rates, &Rate::was_contended)) {
    roofs.notes.emplace_back(contention_note);
  }
  return roofs;
}

bool discount_evaded_write_allocate(std::span<MemoryRoof> roofs) {
  // With write-allocate, `store` moves the very lines that `update` moves, and gets the same traffic. Without
  // it, it seems to get up to twice as much.
  constexpr double least_telling_ratio = 1.4;
  std::map<std::pair<Pattern, int>, double> traffic;
  for (const MemoryRoof& roof : roofs) {
    if (roof.level == Level::dram) traffic[{roof.pattern, roof.threads}] = roof.gbytes_per_s;
  }
  bool is_evaded = false;
  for (MemoryRoof& roof : roofs) {
    const double update = traffic[{Pattern::update, roof.threads}];
    const double store = traffic[{Pattern::store, roof.threads}];
    if (roof.level != Level::dram || update == 0 || store < least_telling_ratio * update) continue;
    roof.gbytes_per_s = roof.core_gbytes_per_s;
    is_evaded = true;
  }
  return is_evaded;
}

}  // namespace rafter::probe
