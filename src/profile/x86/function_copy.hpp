#pragma once

#include <map>
#include <optional>
#include <vector>

#include "profile/counting/counter_plan.hpp"
#include "profile/traffic/trace_site.hpp"
#include "profile/x86/assembler.hpp"
#include "profile/x86/patch_plan.hpp"
#include "schema/work.hpp"

namespace rafter::profile::x86 {

// The start of each instruction in the half of a copy that only counts, and in the half that traces too.
struct TracedTwins {
  std::vector<std::pair<uint32_t, uint32_t>> offsets;

  std::optional<uint32_t> of(uint32_t offset) const {
    const auto found = std::ranges::lower_bound(offsets, std::pair(offset, uint32_t{0}));
    return found != offsets.end() && found->first == offset ? std::optional(found->second) : std::nullopt;
  }
};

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
  TracedTwins twins;
};

inline constexpr uint32_t copy_alignment = 64;

// `contexts` gives, for the calls whose callees are charged to a row of this function, that row's context.
// With `sites`, the copy gets a second half with the same counters, which also records addresses. A thread
// that is tracing enters that half, and leaves it by itself when it no longer is.
FunctionCopy copy_function(const Function& function, const std::map<int, int>& contexts,
                           CounterLayout& layout, TraceSites* sites = nullptr);

}  // namespace rafter::profile::x86
