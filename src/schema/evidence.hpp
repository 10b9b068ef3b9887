#pragma once

#include <cstdint>
#include <optional>

namespace rafter {

// The instructions that each wait for the one before, from one iteration of a machine loop to the next.
struct Chain {
  std::optional<int> line;
  int adds = 0;  // this and the next three are floating-point instructions
  int multiplies = 0;
  int fmas = 0;
  int divisions = 0;  // square roots included
  int loads = 0;      // of a value that was just stored, or from an address that was just computed
  int others = 0;
  // It only gathers a sum, a product or an extreme, which several accumulators could share.
  bool is_reduction = false;

  bool operator==(const Chain&) const = default;
};

// An innermost machine loop of a row. Its counts are of one iteration along its commonest path, and through
// the loopless functions of its module that it calls. All but `flops` count instructions.
struct InnerLoop {
  uint64_t address = 0;  // of its header
  std::optional<int> line;
  double share = 0;  // of the row's time, its callees' included

  int instructions = 0;
  int flops = 0;
  int arithmetic = 0;  // those that do the FLOPs
  int loads = 0;
  int stores = 0;
  int fixed_accesses = 0;      // loads and stores that stay in place: constants, spills and variables
  int scattered_accesses = 0;  // loads and stores that neither stay in place nor walk through an array
  int branches = 0;            // conditional ones, but for the one that closes the loop
  int calls = 0;
  int unseen_calls = 0;         // those of them whose callee is not in these counts
  int fusable_multiplies = 0;   // their only use is an addition
  int divisions = 0;            // of floating-point numbers
  int invariant_divisions = 0;  // those of them whose divisor the loop does not change
  int repeated_divisions = 0;   // those of the rest whose divisor an earlier one had too
  int square_roots = 0;
  int integer_divisions = 0;  // by a divisor that the loop does not change
  // Pointer chasing: loads in a row, each from an address that depends on the one before, in a cycle.
  int chased_loads = 0;
  std::optional<Chain> chain;  // the slowest, counters and pointers that only step aside

  bool operator==(const InnerLoop&) const = default;
};

// A row's time over the threads of a process that were seen in it.
struct ThreadSpread {
  int count = 1;
  double least_seconds = 0;
  double greatest_seconds = 0;

  bool operator==(const ThreadSpread&) const = default;
};

}  // namespace rafter
