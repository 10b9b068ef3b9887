// Samples by stopping threads, for systems that forbid perf events.

#include <fmt/core.h>

#include <random>

#include "base/files.hpp"
#include "base/process_table.hpp"
#include "base/timing.hpp"
#include "profile/process/process_memory.hpp"
#include "profile/process/sampler.hpp"

namespace rafter::profile {
namespace {

struct ThreadStatus {
  bool is_running = false;
  uint64_t page_faults = 0;
  uint32_t cpu = 0;
};

ThreadStatus read_status(pid_t process, pid_t thread) {
  const TaskStat stat(process, thread);
  return {stat.state() == 'R', stat.field(10) + stat.field(12), static_cast<uint32_t>(stat.field(39))};
}

std::optional<double> read_cpu_seconds(pid_t process, pid_t thread) {
  const auto text = try_read_file(fmt::format("/proc/{}/task/{}/schedstat", process, thread));
  const double nanoseconds = text ? std::strtod(text->c_str(), nullptr) : 0;
  return nanoseconds > 0 ? std::optional(nanoseconds * 1e-9) : std::nullopt;
}

class PtraceSampler : public Sampler {
 public:
  PtraceSampler(Tracer& tracer, SamplerSettings settings, ModuleSet& modules, SampleSink& sink)
      : tracer_(tracer),
        period_seconds_(1 / settings.hertz),
        stack_(settings.stack_bytes),
        modules_(modules),
        sink_(sink) {
    // A process that was running already has used time that is not the profile's.
    for (const auto& [thread, state] : tracer.threads())
      threads_[thread].cpu_seconds = read_cpu_seconds(state.process, thread).value_or(0);
  }

  double period_seconds() const override { return period_seconds_; }

  double tick() override {
    const double now = now_seconds();
    if (now < due_seconds_) return due_seconds_ - now;
    for (const auto& [thread, state] : tracer_.threads()) {
      if (state.is_stopped || state.is_interrupted || state.is_in_kernel || state.calls.is_in_call())
        continue;
      // A sleeping thread is left asleep: it uses no time, and its system call would notice.
      const ThreadStatus status = read_status(state.process, thread);
      if (!status.is_running) continue;
      threads_[thread].status = status;
      tracer_.interrupt(thread);
    }
    // Unevenly, so as not to keep step with the program.
    due_seconds_ = now + period_seconds_ * std::uniform_real_distribution(0.75, 1.25)(jitter_);
    return due_seconds_ - now_seconds();
  }

  void on_exec(pid_t thread) override { processes_.erase(thread); }

  void on_exit(pid_t thread) override {
    threads_.erase(thread);
    processes_.erase(thread);
  }

  void on_interrupt(pid_t thread) override {
    const auto stopped = isa::read_stopped_thread(thread);
    if (!stopped) return;
    const pid_t process = tracer_.threads().at(thread).process;
    Seen& seen = threads_[thread];
    const double cpu_seconds = read_cpu_seconds(process, thread).value_or(seen.cpu_seconds + period_seconds_);
    const double seconds = cpu_seconds - std::exchange(seen.cpu_seconds, cpu_seconds);
    // A thread stops only on its way back to user mode, where the kernel's time would pass for the loop's.
    const bool has_faulted =
        std::exchange(seen.page_faults, seen.status.page_faults) != seen.status.page_faults;
    if (stopped->in_system_call || (stopped->maybe_after_fault && has_faulted) || seconds <= 0) return;

    Sample sample{thread, seen.status.cpu, now_seconds(), seconds, stopped->registers, {}, process};
    if (const auto stack = isa::stack_registers(); stack && !stack_.empty()) {
      sample.stack = ProcessMemory(thread).read(sample.registers.general[stack->stack_pointer], stack_);
    }
    sink_.add(sample, space_of(process, sample));
    seen.seconds_since_deep += seconds;
    if (sample.stack.empty() || seen.seconds_since_deep < 1 / deep_hertz) return;
    seen.seconds_since_deep = 0;
    std::vector<uint8_t> deep_stack(deep_stack_bytes);
    sample.stack = ProcessMemory(thread).read(sample.registers.general[isa::stack_registers()->stack_pointer],
                                              deep_stack);
    sample.is_deep = true;
    sink_.add(sample, space_of(process, sample));
  }

 private:
  struct Seen {
    ThreadStatus status;
    double cpu_seconds = 0;
    double seconds_since_deep = 0;
    uint64_t page_faults = 0;
  };
  struct Process {
    AddressSpace space;
    double read_seconds = 0;
  };

  AddressSpace& space_of(pid_t id, const Sample& sample) {
    // Nothing says when one library has taken the place of another, so look again now and then.
    constexpr double stale_after_seconds = 0.05;
    Process& process = processes_.try_emplace(id, Process{AddressSpace(modules_)}).first->second;
    if (!process.space.knows(sample.registers.pc) ||
        sample.time_seconds - process.read_seconds > stale_after_seconds) {
      process = {AddressSpace::of(sample.thread, modules_), sample.time_seconds};
    }
    return process.space;
  }

  Tracer& tracer_;
  double period_seconds_;
  std::vector<uint8_t> stack_;
  ModuleSet& modules_;
  SampleSink& sink_;
  double due_seconds_ = 0;
  std::minstd_rand jitter_;
  std::map<pid_t, Seen> threads_;
  std::map<pid_t, Process> processes_;
};

}  // namespace

std::unique_ptr<Sampler> make_ptrace_sampler(Tracer& tracer, SamplerSettings settings, ModuleSet& modules,
                                             SampleSink& sink) {
  return std::make_unique<PtraceSampler>(tracer, settings, modules, sink);
}

}  // namespace rafter::profile
