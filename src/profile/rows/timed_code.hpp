#pragma once

#include "profile/rows/baseline_code.hpp"
#include "profile/rows/row_map.hpp"
#include "profile/rows/unsteady_loops.hpp"

namespace rafter::profile {

// What the timed run's samples say about the program's code.
struct TimedCode {
  TimedCode(const SampleLog& samples, FunctionIndex& index,
            FunctionIndex::Which which = FunctionIndex::Which::all)
      : log(samples), functions(index), rows(samples, index, which), unsteady(index) {}
  // With the same rows, for a part of the samples.
  TimedCode(const TimedCode& whole, const SampleLog& part)
      : log(part), functions(whole.functions), rows(whole.rows), unsteady(whole.functions) {}

  const SampleLog& log;
  FunctionIndex& functions;
  RowMap rows;
  UnsteadyLoops unsteady;
  BaselineCode baseline;
};

// The sampled functions, the loops that call them, and what hot loops call without having been sampled there.
CountRequest choose_what_to_count(TimedCode& code);

}  // namespace rafter::profile
