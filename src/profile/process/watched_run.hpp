#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "profile/process/sampler.hpp"
#include "schema/profile.hpp"

namespace rafter::profile {

struct RunOutcome {
  Exit exit;
  double seconds = 0;
};

// One run of the program, with its sampler and, if anything needs one, its tracer.
class WatchedRun {
 public:
  WatchedRun(const std::vector<std::string>& command, Streams streams, SignalWatch& signals)
      : signals_(signals), child_(command, streams, signals) {}

  // Throws UserError where ptrace is forbidden.
  Tracer& tracer();
  // With no kind asked for, by perf events if they are allowed. Gives the kind that it uses.
  SamplerKind sample(std::optional<SamplerKind> kind, bool with_stacks, ModuleSet& modules, SampleSink& sink);

  // Starts the program and returns when it has ended. `on_tick` is called often, with the seconds so far.
  RunOutcome run(const std::function<void(double)>& on_tick = {});

 private:
  SignalWatch& signals_;
  Child child_;
  std::unique_ptr<Sampler> sampler_;
  std::optional<Tracer> tracer_;
};

}  // namespace rafter::profile
