#include "profile/counting/counter_plan.hpp"

#include <gtest/gtest.h>

#include <random>

#include "profile/described_function.hpp"

namespace rafter::profile {
namespace {

constexpr int contexts = 3;

// Every jump goes forward, so each cycle has a branch by which to leave it.
Function random_function(std::mt19937& random) {
  const int size = 2 + static_cast<int>(random() % 14);
  std::vector<DescribedBlock> blocks;
  for (int i = 0; i < size - 1; ++i) {
    constexpr std::array flows{Flow::next, Flow::branch, Flow::branch, Flow::branch,
                               Flow::jump, Flow::call,   Flow::ret};
    DescribedBlock block{flows.at(random() % flows.size())};
    if (block.flow == Flow::branch) block.target = static_cast<int>(random() % size);
    if (block.flow == Flow::jump) block.target = i + 1 + static_cast<int>(random() % (size - i - 1));
    blocks.push_back(block);
  }
  blocks.push_back({Flow::ret});
  return described_function(blocks);
}

// Walks the copy at random, moving the planned counters and, beside them, a count for every node.
class Walker {
 public:
  explicit Walker(const Function& function)
      : function_(function),
        graph_(build_copy_graph(function)),
        plan_(function, graph_, layout_),
        slots_(layout_.slots()) {
    for (auto& counts : expected_) counts.resize(graph_.nodes.size());
  }

  void walk(std::mt19937& random) {
    const CopyGraph::Node& start = graph_.nodes[random() % graph_.nodes.size()];
    const int context = static_cast<int>(random() % contexts);
    for (int link = start.entry; link != no_index;) {
      for (const Counter counter : plan_.counters_on(link)) increment(counter, context);
      const int index = graph_.links[link].to;
      if (index == CopyGraph::outside) return;
      if (const auto& counter = plan_.counter_in(index)) increment(*counter, context);
      const CopyGraph::Node& node = graph_.nodes[index];
      ++expected_.at(function_.blocks[node.block].loop == no_index ? context : 0)[index];
      link = node.next == no_index || (node.taken != no_index && random() % 2 == 0) ? node.taken : node.next;
    }
  }

  std::vector<uint64_t> solved(int context) const {
    const auto counts = plan_.solve(slots_, context);
    return counts ? counts->nodes : std::vector<uint64_t>(graph_.nodes.size());
  }
  const std::vector<uint64_t>& expected(int context) const { return expected_.at(context); }

 private:
  void increment(Counter counter, int context) {
    ++slots_[counter.slot + (counter.per_context ? context : 0)];
  }

  const Function& function_;
  CounterLayout layout_{contexts};
  CopyGraph graph_;
  CounterPlan plan_;
  std::vector<uint64_t> slots_;
  std::array<std::vector<uint64_t>, contexts> expected_;
};

}  // namespace

TEST(CounterPlan, RecoversEveryCountInEveryContext) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Function function = random_function(random);
    Walker walker(function);
    for (int walk = 0; walk < 200; ++walk) walker.walk(random);
    for (int context = 0; context < contexts; ++context) {
      ASSERT_EQ(walker.solved(context), walker.expected(context))
          << "seed " << seed << ", context " << context;
    }
  }
}

TEST(CounterPlan, PutsOneCounterInEightIterationsOfATightLoop) {
  const Function function = described_function({{Flow::next}, {Flow::branch, 1}, {Flow::ret}});
  const CopyGraph graph = build_copy_graph(function);
  CounterLayout layout(contexts);
  const CounterPlan plan(function, graph, layout);
  int iterations = 0;
  size_t counters = 0;
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    if (graph.nodes[node].block != 1) continue;
    ++iterations;
    counters += plan.counter_in(node).has_value() + plan.counters_on(graph.nodes[node].taken).size();
  }
  EXPECT_EQ(iterations, 8);
  EXPECT_EQ(counters, 1U);
}

}  // namespace rafter::profile
