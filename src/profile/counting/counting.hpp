#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profile/binary/function.hpp"
#include "schema/work.hpp"

namespace rafter::profile {

using RowId = int;

// An empty function that the loader calls for debuggers whenever libraries change. Rafter keeps a trap in it.
inline constexpr std::string_view loader_hook_symbol = "_dl_debug_state";

inline constexpr size_t most_copied_instructions = 400'000;  // bounds Rafter's memory
inline constexpr size_t most_traced_instructions = 150'000;

// Why code is not counted, in either mode.
inline constexpr const char* too_much_code_reason = "the program has more hot code than Rafter copies";
inline constexpr const char* no_counters_reason =
    "a thread could not be given counters in System V shared memory";
inline constexpr const char* filtered_calls_reason =
    "it filters its system calls, and one of Rafter's might have killed it";
inline constexpr const char* no_room_reason = "no executable memory could be mapped near it";
inline constexpr const char* out_of_reach_reason = "its data lies too far from any free place for its copy";
inline constexpr const char* changed_code_reason = "its code in memory differs from its file";
inline constexpr const char* unwritable_reason = "the system does not let its code be changed";

struct FunctionToCount {
  const Function* function = nullptr;
  // The row of each instruction, or no_index for the row whose loop called the function.
  std::vector<RowId> owners;
  RowId own_row = 0;  // takes their place when no loop did

  RowId row_of(int instruction, RowId calling_row = no_index) const {
    if (owners[instruction] != no_index) return owners[instruction];
    return calling_row != no_index ? calling_row : own_row;
  }
};

struct CountRequest {
  std::vector<FunctionToCount> functions;
  // The rows whose callees are counted apart, and the row that takes the callees of all others.
  std::vector<RowId> calling_rows;
  RowId other_callers_row = 0;
};

struct FunctionCounts {
  std::optional<std::string> failure;  // why the counts are incomplete
  std::map<RowId, Work> work;
  std::set<std::pair<int, int>> loop_exits_taken;  // from block to block
  // For comparing this run with the timed one: time by FunctionToCount::row_of, and what counting added.
  std::map<RowId, double> sampled_seconds;
  std::map<RowId, double> traced_seconds;  // apart from those
  uint64_t increments = 0;
  uint64_t calls = 0;
};

struct Counts {
  std::vector<FunctionCounts> functions;  // as in the request
  int timer_signals = 0;
};

}  // namespace rafter::profile
