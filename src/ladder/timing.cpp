#include "ladder/timing.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>

#include "base/timing.hpp"

namespace rafter::ladder {
namespace {

double seconds_of(const Timed& job, size_t runs) {
  if (!job.prepare) {
    const Stopwatch stopwatch;
    for (size_t run = 0; run < runs; ++run) job.run();
    return stopwatch.seconds();
  }
  double seconds = 0;
  for (size_t run = 0; run < runs; ++run) {
    job.prepare();
    const Stopwatch stopwatch;
    job.run();
    seconds += stopwatch.seconds();
  }
  return seconds;
}

// A short run may find its data in the caches, so those are first rid of the previous job's.
double sample_of(const Timed& job, double sample_seconds) {
  use_threads(job.threads);
  for (size_t runs = 1;;) {
    const double seconds = seconds_of(job, runs);
    if (seconds >= (runs == 1 ? 1 : 0.5) * sample_seconds) return seconds / static_cast<double>(runs);
    runs = static_cast<size_t>(static_cast<double>(runs) * std::clamp(sample_seconds / seconds, 2.0, 100.0));
  }
}

}  // namespace

std::vector<std::vector<double>> time_in_turns(std::span<const Timed> jobs, const Effort& effort) {
  constexpr int fewest_rounds = 3;
  std::vector<std::vector<double>> seconds(jobs.size());
  const Stopwatch stopwatch;
  for (int round = 0;
       round < effort.most_rounds && (round < fewest_rounds || stopwatch.seconds() < effort.budget_seconds);
       ++round) {
    for (size_t job = 0; job < jobs.size(); ++job)
      seconds[job].push_back(sample_of(jobs[job], effort.sample_seconds));
  }
  return seconds;
}

void use_threads(int threads) { omp_set_num_threads(threads); }

bool pin_threads(std::span<const int> cpus) {
  use_threads(static_cast<int>(cpus.size()));
  int refusals = 0;
#pragma omp parallel reduction(+ : refusals)
  {
    const int cpu = cpus[omp_get_thread_num()];
    std::vector<cpu_set_t> mask(cpu / CPU_SETSIZE + 1);
    CPU_SET(cpu % CPU_SETSIZE, &mask.back());
    refusals += sched_setaffinity(0, mask.size() * sizeof(cpu_set_t), mask.data()) != 0;
  }
  return refusals == 0;
}

}  // namespace rafter::ladder
