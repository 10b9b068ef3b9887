#include "profile/counting/counted_run.hpp"

#include "profile/counting/patched_process.hpp"

namespace rafter::profile {
namespace {

class Counting : public TraceObserver, public SampleSink {
 public:
  Counting(const CountRequest& request, Tracer& tracer, ModuleSet& modules)
      : copies_(request), tracer_(tracer), modules_(modules) {}

  void on_exec(pid_t thread) override {
    on_exit(thread);
    auto& process = processes_[thread] = std::make_shared<PatchedProcess>(copies_, tracer_, modules_);
    process->start(thread);
  }

  void on_clone(pid_t parent, pid_t child, bool shares_memory) override {
    const auto known = processes_.find(parent);
    if (known != processes_.end())
      processes_[child] = shares_memory ? known->second : known->second->forked();
  }

  void on_birth(pid_t thread) override {
    if (const auto process = processes_.find(thread); process != processes_.end())
      process->second->add_thread(thread);
  }

  void on_exit(pid_t thread) override {
    if (auto process = processes_.extract(thread)) process.mapped()->remove_thread(thread);
  }

  bool on_signal(pid_t thread, const siginfo_t& signal) override {
    const int number = signal.si_signo;
    timer_signals_ += number == SIGALRM || number == SIGVTALRM || signal.si_code == SI_TIMER;
    const auto process = processes_.find(thread);
    const bool is_from_processor = signal.si_code > 0;
    if (process == processes_.end() || !is_from_processor) return false;
    if (number == SIGTRAP) return process->second->handle_trap(thread);
    if (is_fault(signal)) process->second->handle_fault(thread);
    return false;
  }

  void add(const Sample& sample, AddressSpace& /*space*/) override {
    if (const auto process = processes_.find(sample.thread); process != processes_.end())
      process->second->add_sample(sample);
  }

  Counts finish() {
    processes_.clear();
    return {copies_.finish(), timer_signals_};
  }

 private:
  Copies copies_;
  Tracer& tracer_;
  ModuleSet& modules_;
  std::map<pid_t, std::shared_ptr<PatchedProcess>> processes_;  // by thread
  int timer_signals_ = 0;
};

}  // namespace

CountedRun run_counted(WatchedRun& run, const CountRequest& request, SamplerKind sampler, ModuleSet& modules,
                       const std::function<void(double)>& on_tick) {
  Counting counting(request, run.tracer(), modules);
  run.tracer().add_observer(counting);
  run.sample(sampler, false, modules, counting);
  const RunOutcome outcome = run.run(on_tick);
  // Their twins from the timed run are the ones that the user meant to leave running.
  run.tracer().kill_all();
  return {outcome, counting.finish()};
}

}  // namespace rafter::profile
