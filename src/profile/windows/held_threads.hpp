#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profile/process/process_memory.hpp"
#include "profile/process/tracer.hpp"

namespace rafter::profile {

// The threads of one address space, kept from running until the tracer next handles events, and every place
// at which one of them will go on: where it stands, and where its running signal handlers return to.
class HeldThreads {
 public:
  // For each thread, whether it may be in a signal handler. That is cleared for those that are not.
  using Members = std::map<pid_t, bool>;

  HeldThreads(Tracer& tracer, Members& members, Tracer::Sleepers sleepers);

  // Only stops them. Gives their ids.
  static std::vector<pid_t> hold(Tracer& tracer, const Members& members, Tracer::Sleepers sleepers);

  // False if none is left, or if a new child has a copy of the memory that Rafter does not know of yet.
  bool allow_changes() const { return memory_.has_value(); }
  const ProcessMemory& memory() const { return *memory_; }
  // One that can make system calls for Rafter.
  std::optional<pid_t> caller() const { return caller_; }

  struct Resumption {
    uint64_t pc = 0;
    pid_t thread = 0;
    uint64_t stack_slot = 0;  // where a handler's frame holds it; 0 for the thread's own register
  };
  std::vector<Resumption>& resumptions() { return resumptions_; }
  void move(Resumption& resumption, uint64_t pc) const;

 private:
  void add_handlers_of(pid_t thread, uint64_t stack_pointer, bool& may_be_in_handler);

  std::optional<ProcessMemory> memory_;
  std::optional<pid_t> caller_;
  std::vector<Resumption> resumptions_;
};

}  // namespace rafter::profile
