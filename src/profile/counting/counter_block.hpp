#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace rafter::profile {

// One thread's counters, in memory that Rafter shares, so they outlast a crash or an exec. System V memory,
// because the program can attach it in one system call without being given a file descriptor.
class CounterBlock {
 public:
  // Null if the system has no more to give. On destruction the counters are added to `totals`.
  static std::unique_ptr<CounterBlock> create(std::vector<uint64_t>& totals, size_t most_slots);
  CounterBlock(const CounterBlock&) = delete;
  CounterBlock& operator=(const CounterBlock&) = delete;
  ~CounterBlock();

  int id() const { return id_; }
  // Moves the counts to the totals. The thread must not be running.
  void drain();

  // For a new thread, which no loop has called.
  void reset_context();

  uint64_t address_in_program = 0;

 private:
  CounterBlock(int id, uint64_t* slots, std::vector<uint64_t>& totals)
      : id_(id), slots_(slots), totals_(totals) {}

  int id_;
  uint64_t* slots_;
  std::vector<uint64_t>& totals_;
};

}  // namespace rafter::profile
