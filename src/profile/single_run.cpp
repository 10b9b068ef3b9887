#include "profile/single_run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cmath>

#include "base/error.hpp"
#include "base/timing.hpp"
#include "base/units.hpp"
#include "profile/process/watched_run.hpp"
#include "profile/regions/parts.hpp"
#include "profile/rows/estimated_code.hpp"
#include "profile/summary.hpp"
#include "profile/windows/windowed_counting.hpp"
#include "ranks/merge.hpp"
#include "ranks/node.hpp"

namespace rafter::profile {
namespace {

constexpr double idle_step_seconds = 0.05;

WatchedRun watch(const RunOptions& options, const RegionWatch& regions, SignalWatch& signals) {
  if (options.pid) return {*options.pid, signals};
  return {options.command,
          {.output = options.output_to_standard_error ? STDERR_FILENO : STDOUT_FILENO,
           .variables = regions.board().variables()},
          signals};
}

class SingleRun : public SampleSink {
 public:
  explicit SingleRun(const RunOptions& options)
      : options_(options), run_(watch(options, regions_, signals_)), recordings_(run_.process()) {}
  SingleRun(const SingleRun&) = delete;
  SingleRun& operator=(const SingleRun&) = delete;

  // Whatever went wrong, a process that was running already is to be left as it was.
  ~SingleRun() override {
    try {
      if (counting_) counting_->finish();
      if (options_.pid) run_.let_go();
    } catch (const std::exception&) {
      return;
    }
  }

  RunResult run(Progress& progress, const std::function<void(Profile)>& on_timed) {
    start();
    bool is_running = wait_out_delay();
    begin_stretch();
    if (options_.pid && !options_.duration_seconds)
      progress.say(fmt::format("Profiling process {} until it ends or you press Ctrl-C.", *options_.pid));
    const Stopwatch stretch;
    while (is_running && !is_stretch_over(stretch.seconds())) {
      const double left_seconds = options_.duration_seconds.value_or(INFINITY) - stretch.seconds();
      is_running = run_.step(std::min(left_seconds, counting_ ? counting_->tick() : idle_step_seconds));
    }
    end_stretch();

    Profile profile = summarise_all();
    if (is_running && !options_.pid) {
      on_timed(profile);
      if (options_.duration_seconds)
        progress.say(
            "The profile is taken, and the program runs on at full speed. The report follows when it ends.");
      while (run_.step(1)) continue;
    }
    if (run_.exit()) profile.exit_status = run_.exit()->status();
    const int status = profile.exit_status.value_or(0);
    return {std::move(profile), status};
  }

  void add(const Sample& sample, AddressSpace& space) override {
    if (counting_) return counting_->add(sample, space);
    if (Recording* recording = recordings_.of(sample.process)) recording->log.add(sample, space);
  }

 private:
  void start() {
    no_counts_reason_ = options_.mode == RunMode::time_only ? "--time-only was given" : isa::why_no_counts();
    sampler_ = run_.sample(options_.sampler, true, modules_, regions_);
    try {
      if (options_.mode == RunMode::once || sampler_ == SamplerKind::ptrace) tracer_ = &run_.tracer();
    } catch (const UserError& error) {
      if (options_.pid) throw;
      no_counts_reason_ = error.what();
    }
    if (tracer_) tracer_->add_observer(recordings_);
    if (options_.delay_seconds == 0) recordings_.begin();
    run_.start();
  }

  bool wait_out_delay() {
    bool is_running = true;
    for (const Stopwatch delay;
         is_running && delay.seconds() < options_.delay_seconds && !is_stretch_over(0);)
      is_running = run_.step(std::min(idle_step_seconds, options_.delay_seconds - delay.seconds()));
    has_missed_stretch_ = !is_running;
    return is_running;
  }

  void begin_stretch() {
    if (has_missed_stretch_) return;
    if (options_.delay_seconds > 0) {
      run_.sampler().flush();
      recordings_.begin();
      regions_.board().begin_stretch();
    }
    if constexpr (RAFTER_COUNTING) {
      if (no_counts_reason_) return;
      counting_ = make_windowed_counting({recordings_, *tracer_, run_.sampler(), modules_, functions_,
                                          traffic_, options_.is_rank ? BurstPace::in_step : BurstPace::light,
                                          regions_.board()});
      tracer_->add_observer(*counting_);
    }
  }

  bool is_stretch_over(double seconds) const {
    return seconds >= options_.duration_seconds.value_or(INFINITY) ||
           (options_.pid && signals_.interruption()) || (options_.should_end && options_.should_end());
  }

  void end_stretch() {
    if (counting_) counting_->finish();
    run_.sampler().flush();
    if (run_.exit()) recordings_.on_process_end(run_.process(), *run_.exit());
    recordings_.end();
    if (!has_missed_stretch_) regions_.end_stretch();
    run_.let_go();
    counting_.reset();
  }

  Profile summarise_all() {
    if (recordings_.ranks().empty()) return summarise_one(recordings_.program());
    ranks::Merger merger(recordings_.job_size());
    for (const auto& [rank, recording] : recordings_.ranks())
      merger.add(rank, ranks::own_node(), summarise_one(recording));
    Profile profile = merger.finish();
    constexpr double notable_share = 0.02;
    if (const double seconds = recordings_.program().log.seconds();
        seconds > notable_share * profile.total.thread_seconds)
      profile.notes.push_back(
          fmt::format("{} of CPU time outside the ranks is left out.", format_seconds(seconds)));
    return profile;
  }

  Profile summarise_one(const Recording& recording) {
    const auto reason = why_no_counts(recording);
    TimedCode code(recording.log, functions_,
                   reason ? FunctionIndex::Which::all : FunctionIndex::Which::decoded);
    EstimatedCode estimates(code, recording.windows);
    Profile profile = summarise_parts(
        {regions_, options_.limit, !recordings_.ranks().empty()}, recording, code,
        reason ? nullptr : &estimates, [&](const Recording& part, TimedCode& its_code, RowCounts* counts) {
          return summarise(options_, sampler_, part, its_code, counts, traffic_, reason);
        });
    if (has_missed_stretch_) {
      profile.notes.push_back(fmt::format("The program ended before the --delay of {} was over.",
                                          format_seconds(options_.delay_seconds)));
    }
    return profile;
  }

  std::optional<std::string> why_no_counts(const Recording& recording) const {
    if (no_counts_reason_) return no_counts_reason_;
    if (!recording.windows.totals.empty()) return std::nullopt;
    const auto& failures = recording.windows.process_failures;
    if (!failures.empty()) return "the program was left to run natively, because " + failures.begin()->second;
    return why_too_short(recording.log);
  }

  const RunOptions& options_;
  SignalWatch signals_;
  ModuleSet modules_;
  FunctionIndex functions_;
  RegionWatch regions_{*this};
  WatchedRun run_;
  Recordings recordings_;
  TrafficLog traffic_{options_.caches};
  Tracer* tracer_ = nullptr;
  std::unique_ptr<WindowedCounting> counting_;
  SamplerKind sampler_ = SamplerKind::perf;
  std::optional<std::string> no_counts_reason_;
  bool has_missed_stretch_ = false;
};

}  // namespace

RunResult profile_single_run(const RunOptions& options, Progress& progress,
                             const std::function<void(Profile)>& on_timed) {
  return SingleRun(options).run(progress, on_timed);
}

}  // namespace rafter::profile
