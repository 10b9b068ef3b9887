#include "profile/process/watched_run.hpp"

#include <fmt/core.h>
#include <sched.h>

#include "base/error.hpp"
#include "base/process_table.hpp"
#include "base/timing.hpp"

namespace rafter::profile {
namespace {

// One thread of Rafter serves all of the program's, so on many CPUs each is sampled less often.
// The rates are odd numbers, so that they keep step with no timer of the program's.
SamplerSettings settings_for(SamplerKind kind, bool with_stacks) {
  cpu_set_t allowed;
  const double cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  const double hertz = kind == SamplerKind::perf ? std::clamp(16001 / cpus, 97.0, 1009.0)
                                                 : std::clamp(2003 / cpus, 23.0, 251.0);
  constexpr uint32_t stack_bytes = 2048;  // the nearest few callers are all that a row needs
  return {hertz, with_stacks ? stack_bytes : 0};
}

}  // namespace

WatchedRun::WatchedRun(const std::vector<std::string>& command, const Streams& streams, SignalWatch& signals)
    : signals_(signals),
      child_(std::in_place, command, streams, signals),
      process_(child_->pid()),
      relay_(std::in_place, signals, process_) {}

Tracer& WatchedRun::tracer() {
  if (!tracer_) tracer_.emplace(process_, child_ ? Tracer::Root::started : Tracer::Root::attached);
  return *tracer_;
}

SamplerKind WatchedRun::sample(std::optional<SamplerKind> kind, bool with_stacks, ModuleSet& modules,
                               SampleSink& sink) {
  if (kind != SamplerKind::ptrace) {
    sampler_ =
        try_perf_sampler(process_, !child_, settings_for(SamplerKind::perf, with_stacks), modules, sink);
    if (sampler_) return SamplerKind::perf;
    if (kind) {
      throw UserError(fmt::format("perf_event_open is forbidden here ({})", std::strerror(errno)),
                      "use --sampler ptrace, or have kernel.perf_event_paranoid set to 2");
    }
  }
  sampler_ = make_ptrace_sampler(tracer(), settings_for(SamplerKind::ptrace, with_stacks), modules, sink);
  return SamplerKind::ptrace;
}

void WatchedRun::start() {
  if (tracer_ && sampler_) tracer_->add_observer(*sampler_);
  if (tracer_ && relay_) tracer_->add_observer(*relay_);
  if (child_) child_->start();
}

bool WatchedRun::step(double most_seconds) {
  if (!has_ended()) {
    if (relay_)
      most_seconds = std::min(most_seconds, relay_->tick(tracer_ && !has_let_go_ ? &*tracer_ : nullptr));
    if (!relay_) signals_.take();
    if (sampler_) most_seconds = std::min(most_seconds, sampler_->tick());
    // Taking signals has swallowed the notice of any event since the last look.
    if (!has_ended()) signals_.wait(most_seconds);
    if (!has_ended()) return true;
  }
  if (sampler_) sampler_->flush();
  signals_.take();
  if (child_) child_->finish();
  return false;
}

bool WatchedRun::has_ended() {
  if (!exit_) exit_ = tracer_ ? tracer_->handle_events() : child_ ? child_->try_wait() : std::nullopt;
  if (exit_ || child_) return exit_.has_value();
  return tracer_ ? tracer_->threads().empty() : threads_of(process_).empty();
}

void WatchedRun::let_go() {
  if (sampler_) sampler_->flush();
  if (tracer_) tracer_->detach_all();
  sampler_.reset();
  has_let_go_ = true;
}

RunOutcome WatchedRun::run(const std::function<double(double)>& on_tick) {
  const Stopwatch stopwatch;
  start();
  constexpr double idle_seconds = 0.1;
  for (double seconds = 0; step(seconds);) seconds = on_tick ? on_tick(stopwatch.seconds()) : idle_seconds;
  return {*exit_, stopwatch.seconds()};
}

}  // namespace rafter::profile
