#include "profile/process/watched_run.hpp"

#include <fmt/core.h>
#include <sched.h>

#include "base/error.hpp"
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

Tracer& WatchedRun::tracer() {
  if (!tracer_) tracer_.emplace(child_.pid());
  return *tracer_;
}

SamplerKind WatchedRun::sample(std::optional<SamplerKind> kind, bool with_stacks, ModuleSet& modules,
                               SampleSink& sink) {
  if (kind != SamplerKind::ptrace) {
    sampler_ = try_perf_sampler(child_.pid(), settings_for(SamplerKind::perf, with_stacks), modules, sink);
    if (sampler_) return SamplerKind::perf;
    if (kind) {
      throw UserError(fmt::format("perf_event_open is forbidden here ({})", std::strerror(errno)),
                      "use --sampler ptrace, or have kernel.perf_event_paranoid set to 2");
    }
  }
  sampler_ = make_ptrace_sampler(tracer(), settings_for(SamplerKind::ptrace, with_stacks), modules, sink);
  return SamplerKind::ptrace;
}

RunOutcome WatchedRun::run(const std::function<void(double)>& on_tick) {
  if (tracer_ && sampler_) tracer_->add_observer(*sampler_);
  const Stopwatch stopwatch;
  child_.start();
  for (;;) {
    signals_.forward_to(child_.pid());
    if (on_tick) on_tick(stopwatch.seconds());
    if (const auto exit = tracer_ ? tracer_->handle_events() : child_.try_wait()) {
      const RunOutcome outcome{*exit, stopwatch.seconds()};
      if (sampler_) sampler_->flush();
      signals_.forward_to(std::nullopt);
      child_.finish();
      return outcome;
    }
    constexpr double idle_seconds = 0.1;
    signals_.wait(sampler_ ? sampler_->tick() : idle_seconds);
  }
}

}  // namespace rafter::profile
