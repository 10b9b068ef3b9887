#include "profile/windows/held_threads.hpp"

#include <bit>

#include "profile/x86/thread_registers.hpp"

namespace rafter::profile {

using AddressBytes = std::array<uint8_t, sizeof(uint64_t)>;

std::vector<pid_t> HeldThreads::hold(Tracer& tracer, const Members& members, Tracer::Sleepers sleepers) {
  std::vector<pid_t> threads;
  for (const auto& [thread, may_be_in_handler] : members) threads.push_back(thread);
  tracer.hold(threads, sleepers);
  return threads;
}

HeldThreads::HeldThreads(Tracer& tracer, Members& members, Tracer::Sleepers sleepers) {
  const std::vector<pid_t> threads = hold(tracer, members, sleepers);
  if (tracer.has_unannounced_child(threads)) return;

  const auto is_stopped = [&](pid_t thread) { return tracer.threads().at(thread).is_stopped; };
  const auto stopped = std::ranges::find_if(threads, is_stopped);
  const auto asleep =
      std::ranges::find_if(threads, [&](pid_t thread) { return !tracer.threads().at(thread).is_exiting; });
  if (asleep == threads.end()) return;
  memory_.emplace(stopped != threads.end() ? *stopped : *asleep);

  for (auto& [thread, may_be_in_handler] : members) {
    const Tracer::Thread& state = tracer.threads().at(thread);
    if (state.is_exiting) continue;
    if (!state.is_stopped) {
      if (state.calls.is_in_call())
        add_handlers_of(thread, state.calls.stack_pointer_in_call(), may_be_in_handler);
      continue;
    }
    if (!caller_ && state.can_make_calls) caller_ = thread;
    if (!x86::has_just_trapped(thread)) resumptions_.push_back({x86::read_pc(thread), thread});
    if (may_be_in_handler) add_handlers_of(thread, x86::read_stack_pointer(thread), may_be_in_handler);
  }
}

void HeldThreads::add_handlers_of(pid_t thread, uint64_t stack_pointer, bool& may_be_in_handler) {
  if (!std::exchange(may_be_in_handler, false)) return;
  for (const uint64_t slot : x86::find_signal_return_slots(*memory_, stack_pointer)) {
    AddressBytes bytes{};
    memory_->read(slot, bytes);
    resumptions_.push_back({std::bit_cast<uint64_t>(bytes), thread, slot});
    may_be_in_handler = true;
  }
}

void HeldThreads::move(Resumption& resumption, uint64_t pc) const {
  resumption.pc = pc;
  if (resumption.stack_slot == 0) return x86::write_pc(resumption.thread, pc);
  memory_->write(resumption.stack_slot, std::bit_cast<AddressBytes>(pc));
}

}  // namespace rafter::profile
