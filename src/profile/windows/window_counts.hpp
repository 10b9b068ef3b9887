#pragma once

#include <map>
#include <vector>

#include "profile/rows/window_log.hpp"
#include "profile/windows/detour_set.hpp"

namespace rafter::profile {

// What the threads of one program or rank have counted, and Rafter has yet to read.
struct UnreadCounts {
  std::vector<uint64_t> slots;
  // Threads that Rafter moved out of a copy in mid-path count 1, and those that it moved in -1.
  std::map<const x86::Detour*, std::vector<CounterPlan::Departures>> moves;

  // Those whose probe or copy was missing for a part of the native window.
  std::set<const Function*> unmarked;

  void note_move(const x86::Detour& detour, const x86::FunctionCopy::Origin& origin, int count);
};

// What one function did in one counted window.
struct FunctionRuns {
  FunctionTotals totals;
  std::vector<uint64_t> loop_exits;                   // for each loop
  std::map<int, ByMeasure<double>> progress_by_loop;  // no_index: outside them
  // Its copy runs as the original does: it has few counters and calls, and spends little in unrolled loops.
  bool is_undisturbed = false;
};

using WindowRuns = std::map<const Function*, FunctionRuns>;

// What the copies that trace have counted. It comes before `take_runs`.
WindowRuns read_traced_runs(const DetourSet& detours, UnreadCounts& counts);

// Reads and clears the counters. Those of probes must have been read. It makes room for those of new copies.
// Functions that did not run are left out.
WindowRuns take_runs(const DetourSet& detours, UnreadCounts& counts);

}  // namespace rafter::profile
