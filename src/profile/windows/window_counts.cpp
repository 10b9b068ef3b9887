#include "profile/windows/window_counts.hpp"

namespace rafter::profile {
namespace {

// What counting adds at most, where nothing hides it: see expected_slowdown.
constexpr double increment_seconds = 0.4e-9, call_seconds = 2e-9;

void add_exits(const x86::FunctionCopy& plan, const CounterPlan::Counts& solved, FunctionRuns& runs) {
  const Function& function = plan.function;
  for (size_t link = 0; link < plan.graph.links.size(); ++link) {
    const auto [from, to, exit_address] = plan.graph.links[link];
    if (solved.links[link] == 0) continue;
    const int block = plan.graph.nodes[from].block;
    if (to == CopyGraph::outside && exit_address == 0) continue;  // by a call or a return
    for (int loop = function.blocks[block].loop; loop != no_index; loop = function.loops[loop].parent) {
      if (to != CopyGraph::outside && function.loops[loop].contains(plan.graph.nodes[to].block)) break;
      runs.loop_exits[loop] += solved.links[link];
    }
  }
}

FunctionRuns read_runs(const x86::FunctionCopy& plan, const CounterPlan::Counts& solved,
                       std::span<const uint64_t> slots) {
  const Function& function = plan.function;
  FunctionRuns runs{{std::vector<uint64_t>(function.blocks.size())},
                    std::vector<uint64_t>(function.loops.size())};
  FunctionTotals& totals = runs.totals;
  double instructions = 0, unrolled_instructions = 0, calls = 0;
  for (size_t node = 0; node < plan.graph.nodes.size(); ++node) {
    if (solved.nodes[node] == 0) continue;
    const int block = plan.graph.nodes[node].block;
    const auto times = static_cast<double>(solved.nodes[node]);
    totals.block_runs[block] += solved.nodes[node];
    ByMeasure<double>& progress = runs.progress_by_loop[function.blocks[block].loop];
    progress[in_instructions] += times * function.blocks[block].size();
    for (const Instruction& instruction : function.instructions_of(block))
      progress[in_flops] += times * instruction.flops;
    const Flow flow = function.last_of(block).flow;
    if (flow == Flow::call || flow == Flow::indirect_jump) calls += times;
    instructions += times * function.blocks[block].size();
    if (plan.graph.nodes[node].replica != 0) unrolled_instructions += times * function.blocks[block].size();
  }
  auto increments = static_cast<double>(solved.increments);
  for (const auto& [instruction, counter, per_unit] : plan.varying_work) {
    // A repetition that was cut short takes off what an earlier window has added.
    const auto units = static_cast<int64_t>(counter.value(slots, 0));
    if (units <= 0) continue;
    totals.varying_work[instruction].add(per_unit, units);
    increments += static_cast<double>(totals.block_runs[function.instructions[instruction].block]);
    constexpr double bytes_per_instruction = 32;
    runs.progress_by_loop[function.loop_of(instruction)][in_instructions] +=
        static_cast<double>(units * per_unit.core_bytes()) / bytes_per_instruction;
  }
  // One without loops goes with the loop that calls it.
  runs.is_undisturbed = !function.loops.empty() && 50 * increments < instructions &&
                        1000 * calls < instructions && 10 * unrolled_instructions < instructions;
  if (!runs.is_undisturbed) totals.added_seconds = increment_seconds * increments + call_seconds * calls;
  add_exits(plan, solved, runs);
  return runs;
}

WindowRuns runs_of(const std::deque<DetourSet::Copy>& copies, UnreadCounts& counts) {
  WindowRuns window;
  for (const auto& [plan, detour] : copies) {
    const auto solved = plan.counters.solve(counts.slots, 0, counts.moves[&detour]);
    if (!solved) continue;
    FunctionRuns runs = read_runs(plan, *solved, counts.slots);
    if (!runs.progress_by_loop.empty()) window.emplace(&plan.function, std::move(runs));
  }
  return window;
}

}  // namespace

void UnreadCounts::note_move(const x86::Detour& detour, const x86::FunctionCopy::Origin& origin, int count) {
  if (origin.node != no_index) moves[&detour].push_back({origin.node, origin.is_past_counter, count});
}

WindowRuns read_traced_runs(const DetourSet& detours, UnreadCounts& counts) {
  counts.slots.resize(detours.slots());
  return runs_of(detours.traced_copies(), counts);
}

WindowRuns take_runs(const DetourSet& detours, UnreadCounts& counts) {
  counts.slots.resize(detours.slots());
  WindowRuns window = runs_of(detours.copies(), counts);
  std::ranges::fill(counts.slots, 0);
  counts.moves.clear();
  return window;
}

}  // namespace rafter::profile
