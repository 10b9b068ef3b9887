#include "profile/counting/counted_run.hpp"

#include "profile/counting/patched_process.hpp"
#include "profile/traffic/bursts.hpp"

namespace rafter::profile {
namespace {

class Counting : public TraceObserver, public SampleSink {
 public:
  Counting(const CountRequest& request, Tracer& tracer, ModuleSet& modules, TrafficLog& traffic,
           BurstPace pace)
      : copies_(request, traffic),
        tracer_(tracer),
        modules_(modules),
        bursts_(traffic, pace, [this] { return traced_threads(); }) {
    if (pace == BurstPace::whole_run && !traffic.caches.empty()) bursts_.begin();
  }

  void on_exec(pid_t thread) override {
    on_exit(thread);
    auto& process = processes_[thread] = std::make_shared<PatchedProcess>(copies_, tracer_, modules_);
    process->start(thread);
    if (bursts_.is_running()) process->start_tracing();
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
    bursts_.read();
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
    const auto process = processes_.find(sample.thread);
    if (process == processes_.end()) return;
    if (const auto loop = process->second->add_sample(sample, bursts_.is_running()))
      bursts_.note_sample(*loop);
  }

  // Gives the seconds until it is next needed.
  double tick(Sampler& sampler) {
    sampler.flush();
    if (bursts_.is_due()) begin_burst();
    if (bursts_.is_running()) {
      std::erase_if(unmoved_, [](const auto& process) {
        bool is_done = true;
        unless_gone([&] { is_done = process->move_threads_to_trace(); });
        return is_done;
      });
      tracer_.handle_events();
      if (const auto seconds = bursts_.advance()) return *seconds;
      sampler.flush();
      bursts_.end();
      unmoved_.clear();
    }
    for (const auto& process : all_processes()) process->foothold().stop_tracing();
    constexpr double idle_seconds = 0.005;
    return idle_seconds;
  }

  Counts finish() {
    bursts_.end();
    unmoved_.clear();
    processes_.clear();
    return {copies_.finish(), timer_signals_};
  }

 private:
  using Processes = std::set<std::shared_ptr<PatchedProcess>>;

  Processes all_processes() const {
    Processes all;
    for (const auto& [thread, process] : processes_) all.insert(process);
    return all;
  }

  void begin_burst() {
    for (const auto& process : all_processes()) {
      unless_gone([&] {
        if (process->start_tracing()) unmoved_.insert(process);
      });
    }
    bursts_.begin();
  }

  std::vector<TracedThread> traced_threads() const {
    std::vector<TracedThread> threads;
    for (const auto& process : all_processes()) process->foothold().list_traced_threads(threads);
    return threads;
  }

  Copies copies_;
  Tracer& tracer_;
  ModuleSet& modules_;
  std::map<pid_t, std::shared_ptr<PatchedProcess>> processes_;  // by thread
  Bursts bursts_;
  Processes unmoved_;  // with a thread that has yet to get into the traced code
  int timer_signals_ = 0;
};

}  // namespace

CountedRun run_counted(WatchedRun& run, const CountRequest& request, SamplerKind sampler, ModuleSet& modules,
                       TrafficLog& traffic, BurstPace pace, const std::function<void(double)>& on_tick) {
  Counting counting(request, run.tracer(), modules, traffic, pace);
  run.tracer().add_observer(counting);
  run.sample(sampler, false, modules, counting);
  const RunOutcome outcome = run.run([&](double seconds) {
    on_tick(seconds);
    return counting.tick(run.sampler());
  });
  // Their twins from the timed run are the ones that the user meant to leave running.
  run.tracer().kill_all();
  return {outcome, counting.finish()};
}

}  // namespace rafter::profile
