#pragma once

#include <memory>
#include <span>

#include "profile/isa.hpp"
#include "profile/process/address_space.hpp"
#include "profile/process/tracer.hpp"

namespace rafter::profile {

// One thread seen in user mode.
struct Sample {
  pid_t thread = 0;
  uint32_t cpu = 0;
  double time_seconds = 0;
  double seconds = 0;  // of the thread's time that it stands for
  Registers registers;
  std::span<const uint8_t> stack;  // from the stack pointer up
};

class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void add(const Sample& sample, AddressSpace& space) = 0;
};

struct SamplerSettings {
  double hertz = 0;  // for each running thread
  uint32_t stack_bytes = 0;
};

class Sampler : public TraceObserver {
 public:
  // Does what is due, and gives the seconds until it is next needed.
  virtual double tick() = 0;
  // Hands over every sample taken so far.
  virtual void flush() {}
};

// Samples the process and its descendants from its next exec on. Null, with errno set, where that is
// forbidden.
std::unique_ptr<Sampler> try_perf_sampler(pid_t process, SamplerSettings settings, ModuleSet& modules,
                                          SampleSink& sink);

std::unique_ptr<Sampler> make_ptrace_sampler(Tracer& tracer, SamplerSettings settings, ModuleSet& modules,
                                             SampleSink& sink);

}  // namespace rafter::profile
