#include "profile/profiler.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>

#include <cmath>
#include <variant>

#include "base/error.hpp"
#include "profile/counting/counted_run.hpp"
#include "profile/process/input_replay.hpp"
#include "profile/process/watched_run.hpp"
#include "profile/rows/row_report.hpp"

namespace rafter::profile {
namespace {

constexpr bool build_counts = RAFTER_COUNTING;

bool wants_counts(const RunOptions& options) { return build_counts && options.mode == RunMode::exact; }

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

// A shell that runs the program for a script passes a signal on as its own status.
bool has_crashed(const Exit& exit) {
  constexpr std::array fatal{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGKILL, SIGINT, SIGTERM};
  return WIFSIGNALED(exit.wait_status) ||
         std::ranges::count(fatal, exit.status() - exit_status::signal_base) != 0;
}

// User-mode time that the samples missed, as when threads end before their first one.
double unsampled_seconds(const rusage& usage, double sampled_seconds) {
  // The kernel divides time between the two modes by sampling too, at its tick.
  constexpr double longest_tick_seconds = 0.01;
  const double user = seconds_of(usage.ru_utime), kernel = seconds_of(usage.ru_stime);
  const double noise =
      3 * std::sqrt(longest_tick_seconds * (std::min(user, kernel) + longest_tick_seconds)) + 0.03 * user;
  return user - sampled_seconds > noise ? user - sampled_seconds : 0;
}

class Profiler {
 public:
  Profiler(const RunOptions& options, Progress& progress) : options_(options), progress_(progress) {
    if (wants_counts(options)) input_.emplace();
  }

  RunResult run(const std::function<void(Profile)>& on_timed) {
    time_program();
    TimedCode code(log_);
    if (const auto reason = why_not_run_again()) return {report(code, nullptr, reason), exit_status_};
    on_timed(report(code, nullptr, "the second run, which counts, had not finished when this was saved"));
    const CountRequest request = choose_what_to_count(code);
    auto counts = count_program(request);
    if (const auto* reason = std::get_if<std::string>(&counts))
      return {report(code, nullptr, *reason), exit_status_};
    CountedCode counted(code, request, std::move(std::get<Counts>(counts)));
    return {report(code, &counted, std::nullopt), exit_status_};
  }

 private:
  void time_program() {
    if (wants_counts(options_)) {
      progress_.say(
          "The program runs twice: first untouched, for the times, then with its hot code counted.");
    }
    const Streams streams{.input = input_ ? input_->for_first_run() : STDIN_FILENO,
                          .output = options_.output_to_standard_error ? STDERR_FILENO : STDOUT_FILENO};
    WatchedRun run(options_.command, streams, signals_);
    sampler_ = run.sample(options_.sampler, true, modules_, log_);
    timed_ = run.run();
    // What the program left running in the background goes on, as it would have without Rafter.
    if (sampler_ == SamplerKind::ptrace) run.tracer().detach_all();
    if (input_) input_->end_first_run();
    exit_status_ = timed_.exit.status();
  }

  std::optional<std::string> why_not_run_again() {
    if (options_.mode == RunMode::time_only) return "--time-only was given";
    if (auto reason = isa::why_no_counts()) return reason;
    signals_.forward_to(std::nullopt);
    if (signals_.interruption()) return "the program was interrupted, so it was not run again";
    if (has_crashed(timed_.exit)) return "the program was ended by a signal, so it was not run again";
    constexpr uint64_t fewest_samples = 5;
    if (log_.samples() < fewest_samples) return "the program was too short to sample";
    return std::nullopt;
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
        counted = run_counted(run, request, sampler_, modules_, [&](double seconds) {
          progress_.step("Counting", std::min(seconds / timed_.seconds, 0.99));
        });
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
    signals_.forward_to(std::nullopt);
    if (!signals_.interruption()) return std::nullopt;
    exit_status_ = exit_status::signal_base + *signals_.interruption();
    return "the second run, which counts, was interrupted";
  }

  Profile report(TimedCode& code, CountedCode* counted, std::optional<std::string> no_counts_reason) const {
    const rusage& usage = timed_.exit.usage;
    const double unsampled = unsampled_seconds(usage, log_.seconds());
    const double kernel_seconds = seconds_of(usage.ru_stime);
    Profile profile{.command = options_.command,
                    .mode = options_.mode,
                    .sampler = sampler_,
                    .exit_status = timed_.exit.status()};
    profile.total = {.seconds = timed_.seconds,
                     .thread_seconds = log_.seconds() + unsampled + kernel_seconds,
                     .samples = log_.samples(),
                     .no_counts_reason = std::move(no_counts_reason),
                     .counting_seconds = counting_seconds_};
    profile.other.push_back({.kind = OtherKind::kernel,
                             .thread_seconds = kernel_seconds,
                             .page_faults = usage.ru_minflt + usage.ru_majflt});
    report_rows(code, counted, unsampled, profile);
    if (unsampled > 0) {
      profile.notes.push_back(fmt::format(
          "{:.3g} s of user-mode time got no samples, as happens in very short threads and processes.",
          unsampled));
    }
    if (const double idle = timed_.seconds - profile.total.thread_seconds;
        idle > std::max(0.15 * timed_.seconds, 0.1)) {
      profile.notes.push_back(
          fmt::format("For at least {:.3g} s the program slept, waited for input or output, or had its CPU "
                      "taken by another. "
                      "Times and rates leave that out.",
                      idle));
    }
    if (sampler_ == SamplerKind::ptrace && !options_.sampler) {
      profile.notes.emplace_back(
          "Perf events are forbidden here, so the program was sampled through ptrace, which slows it by a "
          "few percent.");
    }
    return profile;
  }

  const RunOptions& options_;
  Progress& progress_;
  SignalWatch signals_;  // before any thread starts, so that none takes a signal
  std::optional<InputReplay> input_;
  ModuleSet modules_;
  SampleLog log_;
  SamplerKind sampler_ = SamplerKind::perf;
  RunOutcome timed_;
  std::optional<double> counting_seconds_;
  int exit_status_ = 0;
};

}  // namespace

void check_can_run(const RunOptions& options) {
  SignalWatch signals;
  ModuleSet modules;
  SampleLog log;
  // The child is never started, so it never becomes the program.
  WatchedRun trial(options.command, {}, signals);
  trial.sample(options.sampler, true, modules, log);
  if (wants_counts(options)) trial.tracer();
}

RunResult profile_program(const RunOptions& options, Progress& progress,
                          const std::function<void(Profile)>& on_timed) {
  return Profiler(options, progress).run(on_timed);
}

}  // namespace rafter::profile
