#include "profile/windows/windowed_counting.hpp"

#include <thread>

#include "base/timing.hpp"
#include "profile/rows/runtimes.hpp"
#include "profile/traffic/bursts.hpp"
#include "profile/windows/hot_code.hpp"
#include "profile/windows/schedule.hpp"
#include "profile/windows/switched_process.hpp"

namespace rafter::profile {
namespace {

class Alternation : public WindowedCounting {
 public:
  explicit Alternation(CountingTools tools)
      : tools_(tools),
        hot_code_(tools.functions, detours_),
        schedule_(tools.sampler.period_seconds()),
        bursts_(tools.traffic, tools.pace, [this] { return traced_threads(); }) {
    std::map<pid_t, std::shared_ptr<SwitchedProcess>> running;
    for (const auto& [thread, state] : tools.tracer.threads()) {
      if (!running.contains(state.process)) running[state.process] = make_process(state.process);
      if (running[state.process]) (processes_[thread] = running[state.process])->add_thread(thread);
    }
  }

  void on_exec(pid_t thread) override {
    on_exit(thread);
    if (const auto process = make_process(thread)) (processes_[thread] = process)->add_thread(thread);
  }

  void on_clone(pid_t parent, pid_t child, bool shares_memory) override {
    if (SwitchedProcess* process = process_of(parent))
      processes_[child] = shares_memory ? processes_[parent] : process->forked();
  }

  void on_birth(pid_t thread) override {
    if (SwitchedProcess* process = process_of(thread)) process->add_thread(thread);
  }

  void on_exit(pid_t thread) override {
    bursts_.read();
    if (auto process = processes_.extract(thread)) process.mapped()->remove_thread(thread);
  }

  bool on_signal(pid_t thread, const siginfo_t& signal) override {
    SwitchedProcess* process = process_of(thread);
    return process && process->on_signal(thread, signal);
  }

  void add(const Sample& taken, AddressSpace& space) override {
    Recording* recording = tools_.recordings.of(taken.process);
    if (!recording) return;
    SwitchedProcess* process = process_of(taken.thread);
    Sample sample = taken;
    if (process) sample.registers.pc = process->original_of(taken.registers.pc);
    if (sample.is_deep) return recording->log.add(sample, space);
    Stack unwound = unwind(sample, space);
    const std::vector<Frame> frames =
        tools_.functions.frames_at(unwound.frames, FunctionIndex::Which::decoded);
    const Watch watch = process ? process->note_sample(taken.registers.pc, frames) : Watch::blind;
    note_for_bursts(frames, watch);
    if (watch == Watch::traced || (bursts_.is_running() && is_waiting(frames))) {
      recording->traced_seconds += sample.seconds;
      return;
    }
    if (bursts_.is_running()) recording->native_seconds_in_bursts += sample.seconds;

    const size_t known_stacks = recording->log.stacks().size();
    const uint32_t index = recording->log.add(sample, std::move(unwound));
    const Stack& stack = *recording->log.stacks()[index].stack;
    ledger_of(*recording).add(sample, index, frames, watch);
    const Frame& sampled = frames.front();
    if (!process || !sampled.place.module || is_in_mpi(frames) || is_waiting_in_openmp(frames)) return;
    const bool is_missed =
        watch != Watch::counted && watch != Watch::marked && !detours_.refusals().contains(sampled.function);
    if (is_missed || index == known_stacks) hot_code_.add(stack, sample.seconds);
    schedule_.note_sample(is_missed &&
                          (!sampled.function || watch == Watch::callee_alone || process->is_behind()));
  }

  double tick() override {
    constexpr double slice_seconds = 0.004, idle_seconds = 0.01;
    tools_.sampler.flush();
    if (bursts_.is_running()) {
      if (const auto seconds = bursts_.advance()) return *seconds;
      end_burst();
      switch_all(true);
    }
    hot_code_.work_until(now_seconds() + slice_seconds);
    const double now = now_seconds();
    const auto is_behind = [](const auto& process) { return process.second->is_behind(); };
    if (detours_.copies().empty()) return idle_seconds;
    if (schedule_.is_urgent(now) && std::ranges::any_of(processes_, is_behind)) {
      switch_all(true);
    } else if (is_time_for_burst(now)) {
      if (detours_.add_traced_copies(tools_.traffic.sites, now + slice_seconds)) begin_burst();
      return 0;
    } else if (schedule_.is_due(now)) {
      switch_all(!schedule_.is_counting());
    }
    return std::min(idle_seconds, schedule_.seconds_until_due(now_seconds()));
  }

  void finish() override {
    if (bursts_.is_running()) end_burst();
    tools_.regions.resume();
    constexpr int most_tries = 200;
    for (int tries = 1; tries <= most_tries; ++tries) {
      bool is_done = true;
      for (const auto& process : processes_of(nullptr)) {
        const auto release = [&] { is_done &= process->release(tries == most_tries); };
        is_done &= unless_gone(release);
      }
      tools_.tracer.handle_events();
      if (is_done) break;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    tools_.sampler.flush();
    processes_.clear();
    for (auto& [recording, ledger] : ledgers_) {
      if (schedule_.is_counting()) ledger.end_counted_window();
      ledger.end_native_window();
      ledger.close();
      for (const auto& [function, reason] : detours_.refusals()) ledger.log().failures[function] = reason;
    }
  }

 private:
  static bool is_waiting(std::span<const Frame> frames) {
    const auto loop = std::ranges::find_if(frames, &Frame::is_in_loop);
    return is_in_mpi(frames) || is_waiting_in_openmp(frames) ||
           (loop != frames.end() && is_spinning(*loop, frames.front().function));
  }

  void note_for_bursts(std::span<const Frame> frames, Watch watch) {
    const auto loop = std::ranges::find_if(frames, &Frame::is_in_loop);
    const Frame& frame = loop != frames.end() ? *loop : frames.front();
    if (watch != Watch::blind && frame.instruction != no_index && can_trace(*frame.function) &&
        !is_waiting(frames))
      bursts_.note_sample({frame.function, frame.function->loop_of(frame.instruction)});
  }

  // A burst comes at the end of a native window, which it may cut short.
  bool is_time_for_burst(double now) const {
    return !schedule_.is_counting() && (schedule_.is_due(now) ? bursts_.is_due() : bursts_.is_urgent());
  }

  void begin_burst() {
    const auto processes = processes_of(nullptr);
    take_out_detours(processes);
    tools_.regions.pause();
    for (auto& [recording, ledger] : ledgers_) ledger.interrupt_native_window();
    for (const auto& process : processes) unless_gone([&] { process->put_in_traced_copies(); });
    bursts_.begin();
    tools_.tracer.handle_events();
  }

  void end_burst() {
    bursts_.read();
    tools_.sampler.flush();
    for (const auto& process : processes_of(nullptr)) process->foothold().stop_tracing();
    bursts_.end();
    // So that the threads get back to where they can be moved.
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }

  std::vector<TracedThread> traced_threads() const {
    std::vector<TracedThread> threads;
    for (const auto& process : processes_of(nullptr)) process->foothold().list_traced_threads(threads);
    return threads;
  }

  void take_out_detours(const std::set<std::shared_ptr<SwitchedProcess>>& processes) {
    // Samples are judged by the state in which they were taken.
    for (const auto& process : processes) unless_gone([&] { process->hold(); });
    if (ledgers_.size() == 1) tools_.regions.pause();  // other ranks would run on
    tools_.sampler.flush();
    for (const auto& process : processes) unless_gone([&] { process->take_out_detours(); });
  }

  void switch_all(bool to_counting) {
    double held_seconds = 0, counted_seconds = 0, added_seconds = 0;
    for (auto& [recording, ledger] : ledgers_) {
      tools_.sampler.flush();
      const Stopwatch stopwatch;
      switch_processes(ledger, to_counting);
      tools_.regions.resume();
      tools_.tracer.handle_events();
      // Ranks wait for each other, so each one's stop may hold up all.
      held_seconds += stopwatch.seconds();
      counted_seconds += ledger.counted_seconds();
      added_seconds += ledger.added_seconds();
    }
    if (to_counting) return schedule_.begin_counted_window(now_seconds(), held_seconds);
    schedule_.begin_native_window(now_seconds(), held_seconds,
                                  counted_seconds > 0 ? added_seconds / counted_seconds : 0);
  }

  void switch_processes(Ledger& ledger, bool to_counting) {
    const auto processes = processes_of(&ledger);
    take_out_detours(processes);
    std::vector<const x86::Detour*> detours;
    if (schedule_.is_counting()) detours = ledger.end_counted_window();
    if (to_counting) ledger.end_native_window();
    for (const auto& process : processes)
      unless_gone(
          [&] { to_counting ? process->put_in_copies() : process->put_in_for_native_window(detours); });
  }

  // Of all ledgers if it is null.
  std::set<std::shared_ptr<SwitchedProcess>> processes_of(const Ledger* ledger) const {
    std::set<std::shared_ptr<SwitchedProcess>> found;
    for (const auto& [thread, process] : processes_) {
      if (!ledger || &process->ledger() == ledger) found.insert(process);
    }
    return found;
  }

  SwitchedProcess* process_of(pid_t thread) const {
    const auto found = processes_.find(thread);
    return found == processes_.end() ? nullptr : found->second.get();
  }

  // Null for a launcher, which is never patched.
  std::shared_ptr<SwitchedProcess> make_process(pid_t id) {
    Recording* recording = tools_.recordings.of(id);
    return recording ? std::make_shared<SwitchedProcess>(detours_, ledger_of(*recording), tools_.tracer,
                                                         tools_.modules)
                     : nullptr;
  }

  Ledger& ledger_of(Recording& recording) {
    return ledgers_.try_emplace(&recording, detours_, recording.windows, tools_.sampler.period_seconds())
        .first->second;
  }

  CountingTools tools_;
  DetourSet detours_;
  HotCode hot_code_;
  WindowSchedule schedule_;
  Bursts bursts_;
  std::map<const Recording*, Ledger> ledgers_;
  std::map<pid_t, std::shared_ptr<SwitchedProcess>> processes_;  // by thread
};

}  // namespace

std::unique_ptr<WindowedCounting> make_windowed_counting(CountingTools tools) {
  return std::make_unique<Alternation>(tools);
}

}  // namespace rafter::profile
