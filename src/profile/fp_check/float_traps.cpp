#include "profile/fp_check/float_traps.hpp"

#include <thread>

#include "base/process_table.hpp"
#include "profile/rows/runtimes.hpp"
#include "profile/x86/thread_registers.hpp"

namespace rafter::profile {
namespace {

namespace exception = x86::exception;

constexpr std::array<std::pair<x86::Exceptions, FpEventKind>, 4> watched_kinds{
    {{exception::invalid, FpEventKind::invalid},
     {exception::division_by_zero, FpEventKind::division_by_zero},
     {exception::overflow, FpEventKind::overflow},
     {exception::subnormal_operand | exception::underflow, FpEventKind::subnormal}}};
constexpr x86::Exceptions watched_exceptions = 31;

// A trap costs tens of microseconds, so a line that keeps trapping is let alone until its loop ends.
constexpr uint64_t most_traps_of_a_line = 1000;
constexpr double rearming_seconds = 0.005;

// feenableexcept and -ffpe-trap ask the x87 for the same traps, and Rafter never does.
x86::Exceptions programs_own(const x86::FloatControl& control) {
  return control.trapping & (control.trapping_in_x87 | ~watched_exceptions);
}

}  // namespace

double FloatTraps::tick() {
  if (const double left_seconds = due_seconds_ - stopwatch_.seconds(); left_seconds > 0) return left_seconds;
  due_seconds_ = stopwatch_.seconds() + rearming_seconds;
  for (const auto& [thread, state] : tracer_.threads()) {
    const auto armed = threads_.find(thread);
    if (armed == threads_.end() || state.is_in_kernel) continue;
    if (armed->second.lifted != 0 ||
        (!state.calls.is_in_call() && TaskStat(state.process, thread).state() == 'R'))
      tracer_.interrupt(thread);
  }
  return rearming_seconds;
}

void FloatTraps::remove() {
  is_removed_ = true;
  disarm_all();
  // Code that had saved MXCSR brings the traps back, as the loader does after it has bound a symbol.
  let_each_run();
  disarm_all();
}

// Until it sleeps, or has had a whole tick of CPU time.
void FloatTraps::let_each_run() {
  std::map<pid_t, uint64_t> first_ticks;
  const auto has_run = [&](const auto& item) {
    const auto& [thread, state] = item;
    const TaskStat stat(state.process, thread);
    const uint64_t ticks = stat.cpu_ticks();
    return stat.state() == 'S' || state.is_suspended || state.is_in_kernel ||
           ticks > first_ticks.try_emplace(thread, ticks).first->second + 1;
  };
  constexpr double patience_seconds = 1;
  for (const Stopwatch wait; wait.seconds() < patience_seconds; tracer_.handle_events()) {
    // Not `all_of`, so that each thread's first ticks are noted at once.
    if (std::ranges::count_if(tracer_.threads(), has_run) == std::ssize(tracer_.threads())) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void FloatTraps::disarm_all() {
  // A trap that is on its way must not reach the program, nor may a new child keep its parent's.
  for (bool is_unsettled = true; is_unsettled; tracer_.handle_events()) {
    std::vector<pid_t> threads;
    for (const auto& [thread, state] : tracer_.threads()) threads.push_back(thread);
    is_unsettled = !unless_gone([&] { tracer_.hold(threads, Tracer::Sleepers::wake); });
    for (const pid_t thread : threads) unless_gone([&] { arm(thread); });
    is_unsettled |=
        tracer_.has_unannounced_child(threads) || std::ranges::any_of(threads, x86::has_just_faulted);
  }
}

std::vector<FpEventKind> FloatTraps::unplaced() const {
  std::vector<FpEventKind> kinds;
  for (const auto& [exceptions, kind] : watched_kinds) {
    if (kind != FpEventKind::subnormal && (untrapped_ & exceptions) != 0) kinds.push_back(kind);
  }
  return kinds;
}

x86::FloatControl FloatTraps::inspect(pid_t thread) {
  const x86::FloatControl control = x86::read_float_control(thread);
  if (!x86::has_just_faulted(thread)) untrapped_ |= (control.raised | control.raised_in_x87) & ~trapped_;
  if (const auto armed = threads_.find(thread); armed != threads_.end() && !is_removed_)
    saw_program_mask_ |=
        (control.raised & watched_exceptions & ~control.trapping & ~armed->second.lifted) != 0;
  return control;
}

void FloatTraps::arm(pid_t thread) {
  if (!x86::runs_64_bit_code(thread)) return;
  const x86::FloatControl control = inspect(thread);
  Thread& state = threads_[thread];
  if (state.awaits_own_trap) return;
  if (std::exchange(state.lifted, 0) != 0) x86::set_breakpoints(thread, {});
  // An interrupt may overtake a trap, whose flag is then up already.
  if (!x86::has_just_faulted(thread)) state.has_underflowed = (control.raised & exception::underflow) != 0;
  const x86::Exceptions trapping =
      is_removed_ ? programs_own(control) : control.trapping | watched_exceptions;
  if (trapping != control.trapping) x86::write_float_control(thread, trapping, control.raised);
}

void FloatTraps::on_exec(pid_t thread) {
  log_.forget(thread);
  threads_.erase(thread);
  arm(thread);
}

void FloatTraps::before_exit(pid_t thread) {
  unless_gone([&] { inspect(thread); });
}

bool FloatTraps::on_signal(pid_t thread, const siginfo_t& signal) {
  if (!threads_.contains(thread)) return false;
  if (signal.si_signo == SIGTRAP && signal.si_code == TRAP_HWBKPT) {
    arm(thread);
    return true;
  }
  if (signal.si_signo != SIGFPE || signal.si_code < FPE_FLTDIV || signal.si_code > FPE_FLTINV) return false;
  if (std::exchange(threads_[thread].awaits_own_trap, false)) return false;
  const Stopwatch trap;
  const bool is_ours = handle_trap(thread);
  trap_seconds_ += trap.seconds();
  return is_ours;
}

// The first half second is free, so that a short program is watched throughout.
bool FloatTraps::is_over_budget() const { return trap_seconds_ > 0.5 + 0.1 * stopwatch_.seconds(); }

bool FloatTraps::handle_trap(pid_t thread) {
  x86::FloatControl before = x86::read_float_control(thread);
  // The x87 traps only where the program has asked for it.
  if ((before.raised_in_x87 & before.trapping_in_x87) != 0) return false;
  const pid_t process = tracer_.threads().at(thread).process;
  const FpEventLog::Site site = log_.site_of(thread, process);
  x86::FloatOperation operation(thread);
  const x86::ThreadSnapshot snapshot(thread);

  // The flags are sticky, so only with none up do they tell what this instruction raises.
  x86::write_float_control(thread, 0, 0);
  tracer_.run_one_instruction(thread);
  const x86::Exceptions raised = x86::read_float_control(thread).raised;
  operation.read_result();
  trapped_ |= raised;
  const x86::Exceptions tiresome = log(operation, raised, site, process);

  Thread& state = threads_.at(thread);
  // An underflow without rounding raises its flag only where it traps.
  if ((before.trapping & exception::underflow) != 0 && !state.has_underflowed)
    before.raised &= ~exception::underflow;
  state.has_underflowed = ((before.raised | raised) & exception::underflow) != 0;
  state.awaits_own_trap = (raised & programs_own(before)) != 0;
  if (state.awaits_own_trap) snapshot.restore();
  const x86::Exceptions lifted =
      (state.awaits_own_trap || is_removed_ ? watched_exceptions : tiresome) & ~programs_own(before);
  x86::write_float_control(thread, before.trapping & ~lifted, before.raised | raised);
  state.lifted |= lifted;
  if (tiresome != 0 && !is_over_budget() && !is_removed_)
    x86::set_breakpoints(
        thread, std::span(site.loop_exits).first(std::min(site.loop_exits.size(), x86::most_breakpoints)));
  return true;
}

// Gives the exceptions that have trapped often enough for now.
x86::Exceptions FloatTraps::log(const x86::FloatOperation& operation, x86::Exceptions raised,
                                const FpEventLog::Site& site, pid_t process) {
  x86::Exceptions tiresome = 0;
  for (auto [exceptions, kind] : watched_kinds) {
    if ((raised & exceptions) == 0 && kind != FpEventKind::subnormal) continue;
    const FpEventKind trap = kind;
    // The poison for floats is a huge number when it is read as a double.
    if ((kind == FpEventKind::invalid || kind == FpEventKind::overflow) &&
        operation.explain(FpEventKind::unwritten))
      kind = FpEventKind::unwritten;
    // Printing a subnormal number is no arithmetic of the program's.
    const Module* module = site.frames.front().place.module;
    const bool is_printing = kind == FpEventKind::subnormal && module != nullptr && is_c_library(*module);
    const auto explained = is_printing ? std::nullopt : operation.explain(kind);
    if (!explained && (raised & exceptions) == 0) continue;
    const uint64_t count =
        explained ? log_.add(kind, site, *explained, process) : ++unlisted_traps_[site.frames.front().place];
    if (count < most_traps_of_a_line && !is_over_budget()) continue;
    tiresome |= explained ? exceptions : raised & exceptions;
    log_.mark_incomplete(trap);
  }
  return tiresome;
}

}  // namespace rafter::profile
