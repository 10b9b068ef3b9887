#pragma once

#include <memory>

#include "profile/recording.hpp"
#include "profile/rows/function_index.hpp"
#include "profile/traffic/burst_schedule.hpp"
#include "regions/board.hpp"

namespace rafter::profile {

// Counts a program in its one run: its hot code alternates between copies and its native form.
class WindowedCounting : public TraceObserver, public SampleSink {
 public:
  // Does what is due, and gives the seconds until it is next needed.
  virtual double tick() = 0;
  // Leaves every process as it was found, and completes the recordings' windows.
  virtual void finish() = 0;
};

struct CountingTools {
  Recordings& recordings;
  Tracer& tracer;
  Sampler& sampler;
  ModuleSet& modules;
  FunctionIndex& functions;
  TrafficLog& traffic;
  BurstPace pace;
  regions::Board& regions;  // whose clock stops for switches and bursts
};

// Exists only in a build that counts. It must observe the tracer after the recordings do.
std::unique_ptr<WindowedCounting> make_windowed_counting(CountingTools tools);

}  // namespace rafter::profile
