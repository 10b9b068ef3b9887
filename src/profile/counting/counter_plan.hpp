#pragma once

#include <optional>
#include <span>
#include <vector>

#include "profile/counting/copy_graph.hpp"
#include "profile/counting/counter_layout.hpp"

namespace rafter::profile {

// Puts counters on the fewest and coldest places from which all other counts follow: those off a maximum
// spanning tree of the graph (Knuth and Stevenson, 1973).
class CounterPlan {
 public:
  CounterPlan(const Function& function, const CopyGraph& graph, CounterLayout& layout);

  const std::optional<Counter>& counter_in(int node) const { return in_node_[node]; }
  // Two where the link enters or leaves a loop, and is counted on both sides.
  const std::vector<Counter>& counters_on(int link) const { return on_link_[link]; }

  struct Counts {
    std::vector<uint64_t> nodes;
    std::vector<uint64_t> links;  // those that leave a node
    uint64_t increments = 0;
  };
  // Threads that left a node in the middle and never came back. Only those past its counter count as its
  // runs.
  struct Departures {
    int node = 0;
    bool past_counter = false;
    int64_t count = 0;
  };
  // Nodes in loops count toward context 0. Nothing if no counter of the context moved.
  std::optional<Counts> solve(std::span<const uint64_t> slots, int context,
                              std::span<const Departures> departures = {}) const;

 private:
  // Each node is an edge too, from the vertex where its links arrive to the one where they leave.
  struct Edge {
    int from = 0;
    int to = 0;
    double cost = 0;
    bool per_context = false;
    int node = no_index;
    int link = no_index;
    std::optional<Counter> counter;
  };

  void add_edges(const Function& function, const CopyGraph& graph, bool has_contexts);
  void choose_counters(CounterLayout& layout);
  void order_tree_edges();

  int vertices_;
  std::vector<Edge> edges_;
  std::vector<std::pair<int, int>>
      leaves_first_;  // each tree edge, and the vertex whose balance gives its count
  std::vector<std::optional<Counter>> in_node_;
  std::vector<std::vector<Counter>> on_link_;
};

}  // namespace rafter::profile
