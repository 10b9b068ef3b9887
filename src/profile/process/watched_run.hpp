#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "profile/process/child.hpp"
#include "profile/process/sampler.hpp"
#include "profile/process/signal_relay.hpp"
#include "schema/profile.hpp"

namespace rafter::profile {

struct RunOutcome {
  Exit exit;
  double seconds = 0;
};

// One run of the program, with its sampler and, if anything needs one, its tracer.
class WatchedRun {
 public:
  // Of a program that waits for `start`, and dies with Rafter.
  WatchedRun(const std::vector<std::string>& command, const Streams& streams, SignalWatch& signals);
  // Of a process that is running already, and goes on without Rafter.
  WatchedRun(pid_t process, SignalWatch& signals) : signals_(signals), process_(process) {}

  pid_t process() const { return process_; }

  // Throws UserError where ptrace is forbidden.
  Tracer& tracer();

  // With no kind asked for, by perf events if they are allowed. Gives the kind that it uses.
  SamplerKind sample(std::optional<SamplerKind> kind, bool with_stacks, ModuleSet& modules, SampleSink& sink);
  Sampler& sampler() { return *sampler_; }

  void start();
  // Does what is due, waiting at most that long for anything to happen. False once the program has ended.
  bool step(double most_seconds);
  // Empty while it runs, and for a process that was neither started nor traced by Rafter.
  const std::optional<Exit>& exit() const { return exit_; }

  // Ends the sampling and tracing. What is still running goes on as it would have without Rafter.
  void let_go();

  // Starts the program and returns when it has ended. `on_tick` is called often, with the seconds so far,
  // and gives the seconds until it is next needed.
  RunOutcome run(const std::function<double(double)>& on_tick = {});

 private:
  bool has_ended();

  SignalWatch& signals_;
  std::optional<Child> child_;
  pid_t process_;
  std::optional<SignalRelay> relay_;
  std::unique_ptr<Sampler> sampler_;
  std::optional<Tracer> tracer_;
  bool has_let_go_ = false;
  std::optional<Exit> exit_;
};

}  // namespace rafter::profile
