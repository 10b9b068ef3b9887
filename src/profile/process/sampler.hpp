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
  pid_t process = 0;
  bool is_deep = false;      // it stands for no time, and has far more of the stack
  uint32_t page_faults = 0;  // that it stands for; it then is a sample of those, and counts as deep
  uint32_t region_mark = 0;  // the regions that it fell in: see RegionWatch
};

class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void add(const Sample& sample, AddressSpace& space) = 0;
};

// Now and then a sample looks this far, to find who called a library. BLAS kernels keep buffers on the stack.
inline constexpr uint32_t deep_stack_bytes = 48 << 10;
inline constexpr double deep_hertz = 13;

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

  // Between one thread's samples.
  virtual double period_seconds() const = 0;
};

// Samples the process and its future descendants: from now on if it `is_running`, else from its next exec.
// Null, with errno set, where that is forbidden.
std::unique_ptr<Sampler> try_perf_sampler(pid_t process, bool is_running, SamplerSettings settings,
                                          ModuleSet& modules, SampleSink& sink);

std::unique_ptr<Sampler> make_ptrace_sampler(Tracer& tracer, SamplerSettings settings, ModuleSet& modules,
                                             SampleSink& sink);

}  // namespace rafter::profile
