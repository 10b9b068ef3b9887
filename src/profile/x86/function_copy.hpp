#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profile/counting/counter_plan.hpp"
#include "profile/x86/assembler.hpp"
#include "profile/x86/patch_plan.hpp"
#include "schema/work.hpp"

namespace rafter::profile::x86 {

// A function with counters put in, not yet tied to an address.
struct FunctionCopy {
  // The code from `offset` up to the next origin belongs to the instruction.
  struct Origin {
    uint32_t offset = 0;
    int instruction = 0;
    bool is_verbatim = false;      // the instruction itself is at `offset`
    int node = 0;                  // none between functions
    bool is_past_counter = false;  // the node's, if it has one
    // A thread at `offset` could as well go on at this address of the original; 0 if it could not.
    uint64_t equivalent = 0;
  };

  // An instruction that did `per_unit` as often as the counter says.
  struct VaryingWork {
    int instruction = 0;
    Counter counter;
    Work per_unit;
  };

  FunctionCopy(const Function& original, CounterLayout& layout)
      : function(original),
        graph(build_copy_graph(original)),
        counters(original, graph, layout),
        patches(plan_patches(original)) {}

  const Origin& origin_of(uint32_t offset) const {
    return *std::prev(std::ranges::upper_bound(origins, offset, {}, &Origin::offset));
  }

  const Function& function;
  CopyGraph graph;
  CounterPlan counters;
  PatchPlan patches;
  MachineCode code;
  std::vector<Origin> origins;
  std::map<int, uint32_t> entry_offsets;  // by block
  std::vector<uint32_t> resume_offsets;   // by instruction: where a thread that is about to run it goes on
  std::vector<VaryingWork> varying_work;
};

inline constexpr uint32_t copy_alignment = 64;

// `contexts` gives, for the calls whose callees are charged to a row of this function, that row's context.
FunctionCopy copy_function(const Function& function, const std::map<int, int>& contexts,
                           CounterLayout& layout);

}  // namespace rafter::profile::x86
