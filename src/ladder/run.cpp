#include "ladder/run.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "ladder/session.hpp"
#include "probe/cpu/host.hpp"
#include "probe/machine_cache.hpp"
#include "rafter/matrix_market.hpp"
#include "schema/names.hpp"

namespace rafter::ladder {
namespace {

std::vector<std::string> chosen_kernels(const Request& request) {
  std::vector<std::string> all, with_matrix, chosen;
  for (const auto& [name, kernel] : kernels_by_name()) {
    all.push_back(name);
    if (kernel.takes_matrix) with_matrix.push_back(name);
  }
  for (const std::string& word : request.kernels) {
    const std::string name = as_plain_name(word);
    if (!kernels_by_name().contains(name)) {
      const auto nearest = nearest_name(name, all);
      throw UserError(
          fmt::format("no kernel is named '{}'", word),
          nearest ? fmt::format("did you mean '{}'?", *nearest) : "'rafter bench --list' names them");
    }
    if (request.matrix_file && !kernels_by_name().at(name).takes_matrix)
      throw UserError(name + " takes no --matrix", "name " + join_words(with_matrix, "or"));
    if (std::ranges::count(chosen, name) == 0) chosen.push_back(name);
  }
  return chosen.empty() ? all : chosen;
}

class Runner {
 public:
  Runner(const Request& request, Progress& progress) : request_(request), progress_(progress) {
    const probe::Host host = probe::this_host();
    const auto granted = static_cast<int>(probe::within_quota(host.topology.cpus, host.limits).size());
    if (request.threads > granted) {
      throw UserError(fmt::format("--threads {} is more than the {} that this process may use",
                                  *request.threads, format_plural(granted, "CPU")),
                      "ask for fewer, since no roof holds for threads that share a CPU");
    }
    bench_.threads = request.threads.value_or(std::min(omp_get_max_threads(), granted));
    use_threads(bench_.threads);
  }

  void climb(const Kernel& kernel) {
    for (Ladder& ladder : ladders_of(kernel, request_)) {
      if (request_.sweep) sweep(kernel, ladder);
      note_small_data(ladder);
      bench_.ladders.push_back(std::move(ladder));
    }
  }

  Bench finish() {
    machine();
    progress_.end_steps();
    return std::move(bench_);
  }

 private:
  const Machine& machine() {
    if (!std::exchange(has_machine_, true)) {
      bench_.machine = probe::current_machine(progress_, bench_.notes);
      const std::vector<int>& cpus = bench_.machine.grant.cpus;
      if (std::ssize(cpus) < bench_.threads || !pin_threads(std::span(cpus).first(bench_.threads)))
        bench_.notes.emplace_back("The threads could not be pinned, so the times may vary more.");
    }
    return bench_.machine;
  }

  std::vector<Ladder> ladders_of(const Kernel& kernel, const Request& request) {
    Session session(request, bench_.threads, [this]() -> const Machine& { return machine(); }, progress_);
    (request.precision == Precision::fp32 ? kernel.climb_in_float : kernel.climb_in_double)(session);
    return session.take_ladders();
  }

  // From inside L1 up to the ladder's own size. A rung that fails at any size has failed.
  void sweep(const Kernel& kernel, Ladder& largest) {
    const auto add_points = [&](const Ladder& ladder) {
      for (const Rung& rung : ladder.rungs) {
        if (const auto rate = ladder.rate_of(rung))
          largest.sweep.push_back({rung.variant, ladder.size, ladder.data_bytes, *rate});
      }
    };
    Request smaller = request_;
    smaller.size.reset();
    smaller.extents.clear();
    smaller.is_sweep_point = true;
    for (smaller.data_bytes = 8 << 10; 3 * *smaller.data_bytes <= 2 * largest.data_bytes;
         *smaller.data_bytes *= 2) {
      const Ladder ladder = ladders_of(kernel, smaller).front();
      add_points(ladder);
      if (ladder.has_failed()) bench_.ladders.push_back(ladder);
    }
    add_points(largest);
  }

  void note_small_data(const Ladder& ladder) {
    if (ladder.rungs.empty()) return;
    const auto add = [&](const std::string& note) {
      if (std::ranges::count(bench_.notes, note) == 0) bench_.notes.push_back(note);
    };
    const Level home = level_holding(static_cast<double>(ladder.data_bytes), bench_.threads, machine());
    const auto& placement = ladder.rungs.back().row.placement;
    const bool is_memory_bound = placement && placement->memory_bound;
    if (home != Level::dram && is_memory_bound && !request_.size && !request_.data_bytes)
      add(fmt::format("The data fits {}, so these times say little about larger problems of its kind.",
                      name_of(home)));
    if (bench_.threads > 1 && (ladder.rungs.back().threads == 1 || request_.sweep))
      add("A problem that is too small to repay waking the threads gets one, in the library and in every "
          "rung.");
  }

  const Request& request_;
  Progress& progress_;
  Bench bench_;
  bool has_machine_ = false;
};

}  // namespace

Bench run_bench(const Request& request, Progress& progress) {
  const std::vector<std::string> names = chosen_kernels(request);
  Runner runner(request, progress);
  try {
    for (const std::string& name : names) runner.climb(kernels_by_name().at(name));
  } catch (const MatrixMarketError& error) {
    throw UserError(error.what());
  } catch (const std::bad_alloc&) {
    throw UserError("the memory ran out", "choose a smaller --size or matrix, or raise the limit");
  }
  return runner.finish();
}

}  // namespace rafter::ladder
