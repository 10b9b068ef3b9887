#include "profile/two_runs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <variant>

#include "base/error.hpp"
#include "profile/counting/counted_run.hpp"
#include "profile/process/input_replay.hpp"
#include "profile/process/watched_run.hpp"
#include "profile/regions/parts.hpp"
#include "profile/rows/counted_code.hpp"
#include "profile/summary.hpp"

namespace rafter::profile {
namespace {

constexpr bool build_counts = RAFTER_COUNTING;

// A shell that runs the program for a script passes a signal on as its own status.
bool has_crashed(const Exit& exit) {
  constexpr std::array fatal{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGKILL, SIGINT, SIGTERM};
  return WIFSIGNALED(exit.wait_status) ||
         std::ranges::count(fatal, exit.status() - exit_status::signal_base) != 0;
}

class TwoRuns {
 public:
  TwoRuns(const RunOptions& options, Progress& progress) : options_(options), progress_(progress) {
    if (build_counts) input_.emplace();
  }

  RunResult run(const std::function<void(Profile)>& on_timed) {
    time_program();
    TimedCode code(recording_.log, functions_);
    if (options_.baseline) code.baseline.find(options_.baseline->profile, modules_, functions_, code.rows);
    if (const auto reason = why_not_run_again()) return {report(code, nullptr, reason), exit_status_};
    on_timed(report(code, nullptr, "the second run, which counts, had not finished when this was saved"));
    const CountRequest request = choose_what_to_count(code);
    auto counts = count_program(request);
    if (const auto* reason = std::get_if<std::string>(&counts))
      return {report(code, nullptr, *reason), exit_status_};
    CountedCode counted(code, request, std::move(std::get<Counts>(counts)));
    Profile profile = report(code, &counted, std::nullopt);
    profile.counted_functions = names_of_counted(request, counted);
    return {std::move(profile), exit_status_};
  }

 private:
  void time_program() {
    if (build_counts) {
      progress_.say(
          "The program runs twice: first untouched, for the times, then with its hot code counted.");
    }
    const Streams streams{.input = input_ ? input_->for_first_run() : STDIN_FILENO,
                          .output = options_.output_to_standard_error ? STDERR_FILENO : STDOUT_FILENO,
                          .variables = regions_.board().variables()};
    WatchedRun run(options_.command, streams, signals_);
    sampler_ = run.sample(options_.sampler, true, modules_, regions_);
    timed_ = run.run();
    // What the program left running in the background goes on, as it would have without Rafter.
    run.let_go();
    regions_.end_stretch();
    if (input_) input_->end_first_run();
    recording_.exit_status = exit_status_ = timed_.exit.status();
    recording_.usage = CpuUsage::from(timed_.exit.usage);
    recording_.seconds = timed_.seconds;
  }

  std::optional<std::string> why_not_run_again() {
    if (auto reason = isa::why_no_counts()) return reason;
    signals_.take();
    if (signals_.interruption()) return "the program was interrupted, so it was not run again";
    if (has_crashed(timed_.exit)) return "the program was ended by a signal, so it was not run again";
    return options_.baseline ? std::nullopt : why_too_short(recording_.log);
  }

  // The counts, or why there are none.
  std::variant<Counts, std::string> count_program(const CountRequest& request) {
    const FileDescriptor nowhere(open("/dev/null", O_RDWR | O_CLOEXEC));
    if (auto failure = reset(nowhere.get())) return *failure;
    const auto input = input_->for_second_run();
    if (!input)
      return "the piped input could not be kept for the second run; set TMPDIR to a folder with more room";
    if (auto reason = interruption()) return *reason;

    CountedRun counted;
    try {
      WatchedRun run(options_.command, {*input, nowhere.get(), nowhere.get()}, signals_);
      if constexpr (build_counts) {
        counted = run_counted(
            run, request, sampler_, modules_, traffic_,
            options_.traces_fully ? BurstPace::whole_run : BurstPace::heavy,
            [&](double seconds) { progress_.step("Counting", std::min(seconds / timed_.seconds, 0.99)); });
      }
      progress_.end_steps();
    } catch (const UserError& error) {
      return fmt::format("the second run could not start: {}", error.what());
    }
    if (auto reason = interruption()) return *reason;
    if (counted.outcome.exit.status() != timed_.exit.status()) {
      return fmt::format(
          "the second run ended with status {} and the first with {}, so they did different work; "
          "if the first leaves files behind, remove them with --reset{}",
          counted.outcome.exit.status(), timed_.exit.status(),
          isatty(STDIN_FILENO) ? ", and if it reads what you type, pipe that in" : "");
    }
    counting_seconds_ = counted.outcome.seconds;
    return std::move(counted.counts);
  }

  std::optional<std::string> reset(int nowhere) {
    if (!options_.reset_command) return std::nullopt;
    WatchedRun run({"/bin/sh", "-c", *options_.reset_command}, {nowhere, STDERR_FILENO}, signals_);
    const int status = run.run().exit.status();
    if (status == 0 || signals_.interruption()) return std::nullopt;
    if (exit_status_ == 0) exit_status_ = exit_status::bad_input;
    return fmt::format("the --reset command failed with status {}, so the program was not run again", status);
  }

  std::optional<std::string> interruption() {
    signals_.take();
    if (!signals_.interruption()) return std::nullopt;
    exit_status_ = exit_status::signal_base + *signals_.interruption();
    return "the second run, which counts, was interrupted";
  }

  Profile report(TimedCode& code, CountedCode* counted,
                 const std::optional<std::string>& no_counts_reason) const {
    Profile profile = summarise_parts({regions_, options_.limit}, recording_, code, counted,
                                      [&](const Recording& part, TimedCode& its_code, RowCounts* counts) {
                                        return summarise(options_, sampler_, part, its_code, counts, traffic_,
                                                         no_counts_reason);
                                      });
    profile.total.counting_seconds = counting_seconds_;
    return profile;
  }

  const RunOptions& options_;
  Progress& progress_;
  SignalWatch signals_;  // before any thread starts, so that none takes a signal
  std::optional<InputReplay> input_;
  ModuleSet modules_;
  FunctionIndex functions_;
  Recording recording_;
  RegionWatch regions_{recording_.log};
  TrafficLog traffic_{options_.caches};
  SamplerKind sampler_ = SamplerKind::perf;
  RunOutcome timed_;
  std::optional<double> counting_seconds_;
  int exit_status_ = 0;
};

}  // namespace

RunResult profile_two_runs(const RunOptions& options, Progress& progress,
                           const std::function<void(Profile)>& on_timed) {
  return TwoRuns(options, progress).run(on_timed);
}

}  // namespace rafter::profile
