#include "profile/windows/switched_process.hpp"

#include <filesystem>

#include "base/process_table.hpp"
#include "profile/x86/thread_registers.hpp"

namespace rafter::profile {

std::unique_ptr<SwitchedProcess> SwitchedProcess::forked() const {
  auto child = std::make_unique<SwitchedProcess>(detours_, ledger_, tracer_, modules_);
  child->foothold_.inherit(foothold_);
  child->placed_ = placed_;
  child->patched_ = patched_;
  child->biases_ = biases_;
  child->counted_ = counted_;
  child->copied_ = copied_;
  child->state_ = state_;
  child->copies_offered_ = copies_offered_;
  child->is_prepared_ = is_prepared_;
  child->has_failed_ = has_failed_;
  child->has_stray_patches_ = has_stray_patches_;
  return child;
}

void SwitchedProcess::add_thread(pid_t thread) {
  threads_[thread] = true;
  // Failing that it goes on with its parent's counters, which is harmless.
  if (is_prepared_ && !has_failed_) {
    if (const auto reason = why_unsafe(thread)) return fail(thread, *reason);
    if (!foothold_.give_counters(thread, thread)) fail(thread, no_counters_reason);
  }
}

void SwitchedProcess::remove_thread(pid_t thread) {
  threads_.erase(thread);
  foothold_.remove_thread(thread);
}

std::optional<std::string> SwitchedProcess::why_unsafe(pid_t thread) const {
  if (!x86::runs_64_bit_code(thread)) return "it is a 32-bit program";
  if (foothold_.has_lost_counters(thread))
    return "it uses the gs register, which holds the counters, or a killed Rafter left it so";
  return std::nullopt;
}

void SwitchedProcess::fail(pid_t thread, const std::string& reason) {
  has_failed_ = true;
  ledger_.log().process_failures.try_emplace(std::filesystem::path(executable_of(thread)).filename(),
                                             foothold_.is_refused() ? filtered_calls_reason : reason);
}

bool SwitchedProcess::prepare(const HeldThreads& held) {
  const pid_t caller = *held.caller();
  if (needs_modules_ || !is_prepared_) {
    const std::set<LoadedModule> loaded = loaded_modules(caller, modules_);
    foothold_.find_way_to_call(loaded);
    biases_.clear();
    for (const auto& [module, bias] : loaded) biases_.emplace(module, bias);
    needs_modules_ = false;
  }
  for (const auto& [thread, may_be_in_handler] : threads_) {
    const Tracer::Thread& state = tracer_.threads().at(thread);
    if (!state.is_stopped && !state.is_exiting && !is_prepared_) return false;
    if (const auto reason = state.is_stopped ? why_unsafe(thread) : std::nullopt) fail(thread, *reason);
  }
  for (const auto& [thread, may_be_in_handler] : threads_) {
    if (is_prepared_ || has_failed_ || tracer_.threads().at(thread).is_exiting) continue;
    if (!foothold_.give_counters(thread, caller)) fail(thread, no_counters_reason);
  }
  is_prepared_ = true;
  return !has_failed_;
}

void SwitchedProcess::put_in_copies() {
  if (state_ != State::native || has_failed_ || !std::exchange(has_samples_, false)) return;
  HeldThreads held(tracer_, threads_, is_prepared_ ? Tracer::Sleepers::leave : Tracer::Sleepers::wake);
  if (!held.allow_changes() || !held.caller() || !prepare(held)) return;
  state_ = State::counting;
  counted_.clear();
  copies_offered_ = detours_.copies().size();
  for (const DetourSet::Copy& copy : detours_.copies()) {
    if (!detours_.refusals().contains(copy.detour.function)) put_in(copy.detour, held);
  }
}

void SwitchedProcess::put_in_for_native_window(std::span<const x86::Detour* const> detours) {
  if (state_ != State::native || has_failed_ || counted_.empty()) return;
  HeldThreads held(tracer_, threads_, Tracer::Sleepers::leave);
  if (!held.allow_changes()) return;
  state_ = State::probing;
  for (const x86::Detour* detour : detours) {
    if (counted_.contains(detour->function) && !put_in(*detour, held))
      ledger_.unread().unmarked.insert(detour->function);
  }
}

void SwitchedProcess::put_in_traced_copies() {
  if (state_ != State::native || has_failed_ || !is_prepared_ || !has_samples_) return;
  HeldThreads held(tracer_, threads_, Tracer::Sleepers::leave);
  if (!held.allow_changes() || !held.caller() || !prepare(held) || !foothold_.start_tracing()) return;
  state_ = State::tracing;
  for (const DetourSet::Copy& copy : detours_.traced_copies()) {
    // A row needs a counted window, and so must not pass wholly within a burst.
    const Function* function = copy.detour.function;
    if (ledger_.log().totals.contains(function) && !detours_.refusals().contains(function))
      put_in(copy.detour, held);
  }
  for (HeldThreads::Resumption& resumption : held.resumptions()) {
    const PlacedDetour* placed = placed_.holding(resumption.pc);
    if (const auto twin = placed ? placed->detour->twins.of(resumption.pc - placed->address) : std::nullopt)
      held.move(resumption, placed->address + *twin);
  }
}

bool SwitchedProcess::put_in(const x86::Detour& detour, HeldThreads& held) {
  bool is_in = false;
  const auto [first, last] = biases_.equal_range(detour.function->module);
  for (const auto& [module, bias] : std::ranges::subrange(first, last)) {
    const auto address = placed_.place(detour, bias, held.memory(), foothold_, held.caller());
    if (const auto* reason = std::get_if<std::string>(&address)) {
      if (foothold_.is_refused()) fail(threads_.begin()->first, *reason);
      if (!detour.can_trace()) ledger_.log().failures[detour.function] = *reason;
    } else {
      is_in |= put_in(placed_.at(std::get<uint64_t>(address)), held);
    }
  }
  if (is_in && !detour.is_probe) {
    counted_.insert(detour.function);
    copied_.insert(detour.function);
  }
  return is_in;
}

bool SwitchedProcess::put_in(const PlacedDetour& placed, HeldThreads& held) {
  const x86::Detour& detour = *placed.detour;
  const auto is_in_the_way = [&](const HeldThreads::Resumption& resumption) {
    // A handler may yet unwind through the place that it interrupted, so that place must stay.
    if (resumption.stack_slot != 0 && placed.overwrites(resumption.pc) &&
        detour.way_in(resumption.pc - placed.bias))
      return true;
    // A thread that had to be left in a probe is about to jump into the middle of the function.
    const PlacedDetour* holder = placed_.holding(resumption.pc);
    return !detour.is_probe && holder && holder->detour->is_probe &&
           holder->detour->function == detour.function;
  };
  if (std::ranges::any_of(held.resumptions(), is_in_the_way)) return false;
  if (!placed.is_original_in(held.memory())) {
    ledger_.log().failures[detour.function] = changed_code_reason;
    needs_modules_ = true;
    return false;
  }
  for (HeldThreads::Resumption& resumption : held.resumptions()) {
    const auto offset =
        placed.overwrites(resumption.pc) ? detour.way_in(resumption.pc - placed.bias) : std::nullopt;
    if (!offset) continue;
    held.move(resumption, placed.address + *offset);
    ledger_.unread().note_move(detour, detour.origin_of(*offset), -1);
  }
  if (placed.patch(held.memory())) return patched_.insert(placed.address).second;
  placed.restore(held.memory());
  ledger_.log().failures[detour.function] = unwritable_reason;
  return false;
}

void SwitchedProcess::hold() {
  if (state_ != State::native) HeldThreads::hold(tracer_, threads_, Tracer::Sleepers::leave);
}

void SwitchedProcess::take_out_detours() {
  if (state_ == State::native) return counted_.clear();
  HeldThreads held(tracer_, threads_, Tracer::Sleepers::leave);
  if (!held.allow_changes()) return;
  while (!patched_.empty()) take_out(placed_.at(*patched_.begin()), held);
  move_to_original(held, false);
  foothold_.drain_counters();
  if (std::exchange(state_, State::native) != State::counting) counted_.clear();
}

void SwitchedProcess::take_out(const PlacedDetour& placed, HeldThreads& held) {
  patched_.erase(placed.address);
  copied_.erase(placed.detour->function);
  if (!placed.is_patched_in(held.memory())) {
    needs_modules_ = has_stray_patches_ = true;
    if (state_ == State::probing) ledger_.unread().unmarked.insert(placed.detour->function);
    return;
  }
  for (HeldThreads::Resumption& resumption : held.resumptions()) {
    const auto& jumps = placed.detour->jumps;
    if (!placed.overwrites(resumption.pc)) continue;
    const auto jump = std::ranges::find(jumps, resumption.pc - placed.bias, &x86::Detour::Jump::address);
    if (jump != jumps.end()) held.move(resumption, jump->entry + placed.bias);
  }
  has_stray_patches_ |= !placed.restore(held.memory());
}

// False if a thread is in the middle of what was put in for one instruction. It leaves by itself.
bool SwitchedProcess::move_to_original(HeldThreads& held, bool is_last_time) {
  bool are_all_moved = true;
  for (HeldThreads::Resumption& resumption : held.resumptions()) {
    const PlacedDetour* placed = placed_.holding(resumption.pc);
    if (!placed) continue;
    const auto& origin = placed->detour->origin_of(resumption.pc - placed->address);
    if (placed->address + origin.offset != resumption.pc ||
        (origin.equivalent == 0 && !(is_last_time && origin.is_verbatim))) {
      are_all_moved = false;
      continue;
    }
    held.move(resumption,
              origin.equivalent != 0 ? origin.equivalent + placed->bias : original_of(resumption.pc));
    ledger_.unread().note_move(*placed->detour, origin, 1);
  }
  return are_all_moved;
}

bool SwitchedProcess::release(bool by_force) {
  if (!is_prepared_) return true;
  has_failed_ = true;
  foothold_.stop_tracing();
  HeldThreads held(tracer_, threads_, Tracer::Sleepers::wake);
  if (!held.allow_changes()) return false;
  while (!patched_.empty()) take_out(placed_.at(*patched_.begin()), held);
  state_ = State::native;
  foothold_.drain_counters();
  const auto is_trapped = [&](const auto& thread) {
    return tracer_.threads().at(thread.first).is_stopped && x86::has_just_trapped(thread.first);
  };
  if (!move_to_original(held, true) || !held.caller() || std::ranges::any_of(threads_, is_trapped))
    return by_force;
  if (!has_stray_patches_) foothold_.withdraw(*held.caller());
  is_prepared_ = false;
  return true;
}

bool SwitchedProcess::on_signal(pid_t thread, const siginfo_t& signal) {
  if (is_prepared_ && signal.si_code > 0 && signal.si_signo == SIGTRAP && handle_trap(thread)) return true;
  if (is_prepared_ && is_fault(signal)) handle_fault(thread);
  threads_[thread] = true;
  return false;
}

bool SwitchedProcess::handle_trap(pid_t thread) {
  const uint64_t address = x86::read_pc(thread) - sizeof x86::trap_opcode;
  const PlacedDetour* placed = placed_.overwriting(address);
  if (!placed) return false;
  const Function& function = *placed->detour->function;
  if (function.module->image().read<uint8_t>(address - placed->bias) == x86::trap_opcode) return false;
  x86::write_pc(thread, address);
  // Should that fail just now, the thread traps again.
  retire(function, "it is entered at a place that Rafter had not foreseen");
  return true;
}

// The program's handler is to see the place in its own code, and may return there.
void SwitchedProcess::handle_fault(pid_t thread) {
  const uint64_t pc = x86::read_pc(thread);
  const PlacedDetour* placed = placed_.holding(pc);
  if (!placed) return;
  if (!retire(*placed->detour->function, "it raises signals, whose handlers could not return to its copy"))
    return;
  const auto& origin = placed->detour->origin_of(pc - placed->address);
  // It need not be at the instruction itself: it may have been moved here while the signal was on its way.
  if (placed->address + origin.offset == pc && (origin.is_verbatim || origin.equivalent != 0))
    x86::write_pc(thread, original_of(pc));
}

bool SwitchedProcess::retire(const Function& function, const std::string& reason) {
  detours_.retire(function, reason);
  HeldThreads held(tracer_, threads_, Tracer::Sleepers::leave);
  if (!held.allow_changes()) return false;
  for (const uint64_t address : std::set(patched_)) {
    if (placed_.at(address).detour->function == &function) take_out(placed_.at(address), held);
  }
  counted_.erase(&function);
  return true;
}

uint64_t SwitchedProcess::original_of(uint64_t pc) const {
  const PlacedDetour* placed = placed_.holding(pc);
  if (!placed) return pc;
  const x86::Detour& detour = *placed->detour;
  return detour.function->instructions[detour.origin_of(pc - placed->address).instruction].address +
         placed->bias;
}

Watch SwitchedProcess::note_sample(uint64_t pc, std::span<const Frame> frames) {
  has_samples_ = true;
  for (const Frame& frame : frames) {
    if (frame.place.module && sampled_modules_.insert(frame.place.module).second &&
        !biases_.contains(frame.place.module))
      needs_modules_ = true;
  }
  const PlacedDetour* placed = placed_.holding(pc);
  const bool is_in_copy = placed && !placed->detour->is_probe;
  // Its library has been closed and opened again, without the patches.
  if (const Function* function = frames.front().function;
      !placed && copied_.contains(function) && frames.front().instruction != no_index) {
    const x86::Detour& detour = detours_.copies()[detours_.index_of(function)].detour;
    if (detour.is_trap_at(frames.front().place.address)) {
      copied_.erase(function);
      counted_.erase(function);
    }
  }
  const auto is_copied = [&](const Frame& frame) {
    return copied_.contains(frame.function) || (is_in_copy && &frame == &frames.front());
  };
  // Code that is not decoded yet may turn out to be the loop.
  const auto found = std::ranges::find_if(frames, [&](const Frame& frame) {
    return !frame.function ||
           (frame.is_in_loop() && (is_copied(frame) || !detours_.refusals().contains(frame.function)));
  });
  const Frame& loop = found == frames.end() ? frames.front() : *found;
  if ((placed && placed->detour->can_trace()) ||
      (state_ == State::tracing && (is_copied(loop) || is_copied(frames.front()))))
    return Watch::traced;
  if (is_copied(loop)) return is_copied(frames.front()) ? Watch::counted : Watch::callee_missed;
  if (is_copied(frames.front())) return Watch::callee_alone;
  return state_ == State::probing && counted_.contains(loop.function) ? Watch::marked : Watch::blind;
}

}  // namespace rafter::profile
