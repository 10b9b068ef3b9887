#include "profile/rows/inner_loops.hpp"

#include "base/statistics.hpp"
#include "profile/rows/iteration.hpp"

namespace rafter::profile {
namespace {

// The analysis takes a time that grows with the square of this.
constexpr size_t most_iteration_instructions = 1500;

using BlockSeconds = std::map<int, double>;

// The commonest way around an innermost loop, or through a function without loops.
class HotPath {
 public:
  HotPath(const Function& function, const MachineLoop* loop, const BlockSeconds& seconds)
      : function_(function), loop_(loop), seconds_(seconds) {
    double sampled_seconds = 0, instructions = 0;
    for (const auto& [block, its_seconds] : seconds) {
      if (loop && !loop->contains(block)) continue;
      sampled_seconds += its_seconds;
      instructions += function.blocks[block].size();
    }
    // A block is worth a detour if it has a tenth of the time that its length would suggest.
    toll_seconds_ = std::max(0.1 * sampled_seconds / std::max(instructions, 1.0), 1e-9);
  }

  // Empty where there is none.
  std::vector<int> blocks() {
    std::vector<int> path;
    const int first = loop_ ? loop_->header : function_.block_at(function_.address());
    const size_t candidates = loop_ ? loop_->blocks.size() : function_.blocks.size();
    if (first == no_index || candidates > most_iteration_instructions || !best_from(first)) return path;
    for (int block = first; block != no_index; block = ways_.at(block)->next) path.push_back(block);
    return path;
  }

 private:
  struct Way {
    double worth = 0;
    int next = no_index;
  };

  std::optional<Way> best_from(int block) {
    if (const auto [known, is_new] = ways_.try_emplace(block); !is_new) return known->second;
    std::optional<Way> best;
    if (!loop_ && function_.last_of(block).flow == Flow::ret) best = Way{};
    for (const int next : function_.blocks[block].successors) {
      if (loop_ && !loop_->contains(next)) continue;
      const bool closes = loop_ && next == loop_->header;
      const auto rest = closes ? Way{} : best_from(next);
      if (rest && (!best || rest->worth > best->worth)) best = Way{rest->worth, closes ? no_index : next};
    }
    if (best)
      best->worth += (seconds_.contains(block) ? seconds_.at(block) : 0) -
                     toll_seconds_ * function_.blocks[block].size();
    return ways_[block] = best;
  }

  const Function& function_;
  const MachineLoop* loop_;
  const BlockSeconds& seconds_;
  double toll_seconds_ = 0;
  std::map<int, std::optional<Way>> ways_;
};

class InnerLoopFinder {
 public:
  explicit InnerLoopFinder(TimedCode& code) : code_(code) {}

  void add(size_t stack, const Charge& charge) {
    const double seconds = code_.log.stacks()[stack].seconds;
    const std::vector<Frame>& frames = code_.rows.frames_of(stack);
    row_seconds_ += seconds;
    for (const Frame& frame : std::span(frames).first(charge.frame + 1)) {
      if (frame.instruction != no_index)
        block_seconds_[frame.function][frame.function->instructions[frame.instruction].block] += seconds;
    }
    const Frame& own = frames[charge.frame];
    if (!own.is_in_loop()) return;
    const MachineLoop& loop = own.function->loops[own.function->loop_of(own.instruction)];
    if (loop.is_innermost) loop_seconds_[{own.function, &loop}] += seconds;
  }

  std::vector<InnerLoop> result() {
    constexpr double least_share = 0.1;
    std::vector<InnerLoop> loops;
    for (const auto& [place, seconds] : largest(loop_seconds_)) {
      if (seconds <= least_share * row_seconds_) break;
      if (auto loop = describe(*place.first, *place.second))
        loops.emplace_back(*loop).share = std::min(seconds / row_seconds_, 1.0);
    }
    return loops;
  }

 private:
  struct Iteration {
    std::vector<Operation> operations;
    std::vector<uint64_t> addresses;
  };

  // False if there is no way through.
  bool follow(const Function& function, const MachineLoop* loop, int depth, Iteration& iteration) {
    const std::vector<int> blocks = HotPath(function, loop, block_seconds_[&function]).blocks();
    for (const int block : blocks) {
      for (int i = function.blocks[block].first; i < function.blocks[block].end; ++i) {
        if (iteration.operations.size() > most_iteration_instructions) return false;
        const size_t call = iteration.operations.size();
        const Instruction& instruction = function.instructions[i];
        iteration.operations.push_back(isa::operation_of(function, i));
        iteration.addresses.push_back(instruction.address);
        constexpr int deepest = 3;
        const Function* callee = instruction.flow == Flow::call && instruction.target != 0 && depth < deepest
                                     ? code_.functions.known_at({function.module, instruction.target})
                                     : nullptr;
        if (callee && callee->address() == instruction.target && callee->loops.empty() &&
            follow(*callee, nullptr, depth + 1, iteration))
          iteration.operations[call] = {.kind = Operation::Kind::call};
      }
    }
    return !blocks.empty() && iteration.operations.size() <= most_iteration_instructions;
  }

  std::optional<InnerLoop> describe(const Function& function, const MachineLoop& machine_loop) {
    Iteration iteration;
    if (!follow(function, &machine_loop, 0, iteration)) return std::nullopt;
    auto [loop, chain_operation] = facts_of_iteration(iteration.operations);
    loop.address = iteration.addresses.front();
    // The branch that closes a loop belongs to the loop's own line.
    const InlineStack closing = user_frames(*function.module, iteration.addresses.back());
    if (closing.empty()) return loop;
    loop.line = closing.back().line;
    for (const SourceFrame& frame : user_frames(*function.module, iteration.addresses[chain_operation])) {
      if (loop.chain && frame.function == closing.back().function) loop.chain->line = frame.line;
    }
    return loop;
  }

  TimedCode& code_;
  double row_seconds_ = 0;
  std::map<const Function*, BlockSeconds> block_seconds_;
  std::map<std::pair<const Function*, const MachineLoop*>, double> loop_seconds_;
};

}  // namespace

std::vector<InnerLoop> inner_loops_of(TimedCode& code, std::span<const size_t> stacks,
                                      std::span<const Charge> charges) {
  InnerLoopFinder finder(code);
  for (const size_t stack : stacks) finder.add(stack, charges[stack]);
  return finder.result();
}

}  // namespace rafter::profile
