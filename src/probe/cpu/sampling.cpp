#include "probe/cpu/sampling.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>
#include <utility>

#include "base/statistics.hpp"
#include "base/timing.hpp"
#include "probe/cpu/clock.hpp"

namespace rafter::probe {
namespace {

constexpr double roof_quantile = 0.75;
constexpr double fastest_steps_quantile = 0.95;
constexpr double least_share_of_cpu = 0.9;
// A core that has slept needs about this long for the governor to raise its clock.
constexpr double wake_up_seconds = 10e-3;

double thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// All threads count their time from the same instant. A thread that starts late is then slow, and the others'
// head start on a shared cache cannot pass for bandwidth.
class StartingLine {
 public:
  explicit StartingLine(size_t threads) : missing_(threads) {}

  double wait_for_start_seconds() {
    if (--missing_ == 0) start_seconds_ = now_seconds();
    while (start_seconds_ == 0) continue;
    return start_seconds_;
  }

 private:
  std::atomic<size_t> missing_;
  std::atomic<double> start_seconds_ = 0;
};

Sample sample_task(const Experiment& experiment, const Task& task, double warm_up_seconds,
                   StartingLine& line) {
  if (task.prepare) task.prepare();
  const Stopwatch warm_up;
  for (double work = 0; work < task.warm_up_work || warm_up.seconds() < warm_up_seconds;) work += task.step();

  std::vector<double> step_rates;
  step_rates.reserve(256);
  const double start_seconds = line.wait_for_start_seconds();
  const double start_cpu_seconds = thread_cpu_seconds();
  double work = 0;
  double seconds = 0;
  while (work == 0 || seconds < experiment.sample_seconds) {
    const double step_work = task.step();
    const double previous_seconds = std::exchange(seconds, now_seconds() - start_seconds);
    work += step_work;
    if (experiment.is_arithmetic) step_rates.push_back(step_work / (seconds - previous_seconds));
  }
  const bool was_preempted = thread_cpu_seconds() - start_cpu_seconds < least_share_of_cpu * seconds;
  if (!experiment.is_arithmetic) return {work / seconds, 0, was_preempted};
  const double clock_hertz = read_clock_hertz();
  return {quantile(step_rates, fastest_steps_quantile), clock_hertz, was_preempted};
}

Sample take_sample(Team& team, const Experiment& experiment, double warm_up_seconds) {
  const size_t threads = experiment.tasks.size();
  std::vector<Sample> parts(threads);
  StartingLine line(threads);
  team.run(threads, [&](size_t thread) {
    parts[thread] = sample_task(experiment, experiment.tasks[thread], warm_up_seconds, line);
  });
  Sample sum;
  for (const Sample& part : parts) {
    sum.work_per_second += part.work_per_second;
    sum.clock_hertz += part.clock_hertz / static_cast<double>(threads);
    sum.was_preempted |= part.was_preempted;
  }
  return sum;
}

}  // namespace

Rate summarise(std::span<const Sample> samples) {
  const auto undisturbed = static_cast<size_t>(std::ranges::count(samples, false, &Sample::was_preempted));
  const bool was_contended = 3 * undisturbed < samples.size();
  std::vector<double> rates;
  std::vector<double> clocks;
  for (const Sample& sample : samples) {
    if (sample.was_preempted && !was_contended) continue;
    rates.push_back(sample.work_per_second);
    clocks.push_back(sample.clock_hertz);
  }
  return {quantile(rates, roof_quantile), spread(rates), quantile(clocks, roof_quantile), was_contended};
}

std::vector<Rate> measure_interleaved(Team& team, std::span<const Experiment> experiments,
                                      const Schedule& schedule, const std::function<void(double)>& report) {
  std::vector<std::vector<Sample>> samples(experiments.size());
  const Stopwatch stopwatch;
  size_t awake_threads = 0;
  for (int rounds = 1;; ++rounds) {
    for (size_t i = 0; i < experiments.size(); ++i) {
      const Experiment& experiment = experiments[i];
      const bool wakes_cores =
          experiment.tasks.size() > std::exchange(awake_threads, experiment.tasks.size());
      samples[i].push_back(
          take_sample(team, experiment, wakes_cores ? wake_up_seconds : experiment.warm_up_seconds));
    }
    const double rounds_that_fit = schedule.seconds * rounds / stopwatch.seconds();
    const auto planned =
        static_cast<int>(std::clamp<double>(rounds_that_fit, schedule.least_rounds, schedule.most_rounds));
    if (report) report(std::min(1.0, static_cast<double>(rounds) / planned));
    if (rounds >= planned) break;
  }
  std::vector<Rate> rates(samples.size());
  std::ranges::transform(samples, rates.begin(), summarise);
  return rates;
}

}  // namespace rafter::probe
