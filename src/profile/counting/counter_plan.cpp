#include "profile/counting/counter_plan.hpp"

#include "base/disjoint_sets.hpp"

namespace rafter::profile {
namespace {

constexpr int outside_vertex = 0;
int arrival_vertex(int node) { return 2 * node + 1; }
int departure_vertex(int node) { return 2 * node + 2; }

// What a counter on the link would cost, where one inside a node costs that node's frequency.
double link_cost(const CopyGraph& graph, int index, const std::vector<int>& arrivals) {
  constexpr double detour = 2;  // a counter on a taken branch needs a jump there and one back
  const auto [from, to, exit_address] = graph.links[index];
  if (from == CopyGraph::outside) return graph.nodes[to].frequency * (arrivals[to] == 1 ? detour : 0.5);
  const CopyGraph::Node& source = graph.nodes[from];
  // Where a node counts the same, the node is the better place: it can choose where the flags are dead.
  if (source.next == no_index || source.taken == no_index) return source.frequency * detour;
  if (to == CopyGraph::outside) return 0.5;
  const double frequency = std::min(source.frequency, graph.nodes[to].frequency);
  if (arrivals[to] == 1) return graph.nodes[to].frequency * detour;
  return frequency * 0.6 * (to == from + 1 ? 1 : detour);
}

}  // namespace

CounterPlan::CounterPlan(const Function& function, const CopyGraph& graph, CounterLayout& layout)
    : vertices_(arrival_vertex(static_cast<int>(graph.nodes.size()))),
      in_node_(graph.nodes.size()),
      on_link_(graph.links.size()) {
  add_edges(function, graph, layout.contexts() > 1);
  choose_counters(layout);
  order_tree_edges();
}

void CounterPlan::add_edges(const Function& function, const CopyGraph& graph, bool has_contexts) {
  const auto per_context = [&](int node) {
    return has_contexts && function.blocks[graph.nodes[node].block].loop == no_index;
  };
  for (int node = 0; node < std::ssize(graph.nodes); ++node) {
    edges_.push_back(
        {arrival_vertex(node), departure_vertex(node), graph.nodes[node].frequency, per_context(node), node});
  }
  std::vector<int> arrivals(graph.nodes.size());
  for (const CopyGraph::Link& link : graph.links) {
    if (link.to != CopyGraph::outside) ++arrivals[link.to];
  }
  for (int link = 0; link < std::ssize(graph.links); ++link) {
    const int from = graph.links[link].from, to = graph.links[link].to;
    const double cost = link_cost(graph, link, arrivals);
    const bool leaves = from != CopyGraph::outside, arrives = to != CopyGraph::outside;
    if (leaves && arrives && per_context(from) == per_context(to)) {
      edges_.push_back({departure_vertex(from), arrival_vertex(to), cost, per_context(from), no_index, link});
      continue;
    }
    // The loops and each context must balance by themselves, so to either the other is outside.
    if (leaves)
      edges_.push_back({departure_vertex(from), outside_vertex, cost, per_context(from), no_index, link});
    if (arrives)
      edges_.push_back({outside_vertex, arrival_vertex(to), cost, per_context(to), no_index, link});
  }
}

void CounterPlan::choose_counters(CounterLayout& layout) {
  std::ranges::sort(edges_, std::greater{}, &Edge::cost);
  DisjointSets connected(vertices_);
  for (Edge& edge : edges_) {
    if (connected.join(edge.from, edge.to)) continue;
    edge.counter = layout.add(edge.per_context);
    if (edge.node != no_index) in_node_[edge.node] = edge.counter;
    if (edge.link != no_index) on_link_[edge.link].push_back(*edge.counter);
  }
}

void CounterPlan::order_tree_edges() {
  std::vector<std::vector<int>> tree_edges_at(vertices_);
  for (int index = 0; index < std::ssize(edges_); ++index) {
    if (edges_[index].counter) continue;
    tree_edges_at[edges_[index].from].push_back(index);
    tree_edges_at[edges_[index].to].push_back(index);
  }
  leaves_first_.emplace_back(no_index, outside_vertex);
  for (size_t i = 0; i < leaves_first_.size(); ++i) {
    const auto [toward_root, vertex] = leaves_first_[i];
    for (const int index : tree_edges_at[vertex]) {
      if (index != toward_root)
        leaves_first_.emplace_back(index, edges_[index].from + edges_[index].to - vertex);
    }
  }
  std::ranges::reverse(leaves_first_);
  leaves_first_.pop_back();
}

std::optional<CounterPlan::Counts> CounterPlan::solve(std::span<const uint64_t> slots, int context,
                                                      std::span<const Departures> departures) const {
  Counts counts{std::vector<uint64_t>(in_node_.size()), std::vector<uint64_t>(on_link_.size())};
  std::vector<int64_t> surplus(vertices_);
  for (const auto& [node, past_counter, count] : departures) {
    surplus[past_counter ? departure_vertex(node) : arrival_vertex(node)] -= count;
  }
  const auto settle = [&](const Edge& edge, int64_t count) {
    surplus[edge.from] -= count;
    surplus[edge.to] += count;
    // A thread that is stopped for good in mid-path leaves that path out of balance by one.
    const uint64_t executions = std::max<int64_t>(count, 0);
    if (edge.node != no_index) counts.nodes[edge.node] = executions;
    if (edge.link != no_index && edge.from != outside_vertex) counts.links[edge.link] = executions;
  };
  for (const Edge& edge : edges_) {
    const uint64_t count = edge.counter ? edge.counter->value(slots, context) : 0;
    counts.increments += count;
    settle(edge, static_cast<int64_t>(count));
  }
  if (counts.increments == 0 && departures.empty()) return std::nullopt;
  for (const auto& [index, vertex] : leaves_first_) {
    settle(edges_[index], edges_[index].from == vertex ? surplus[vertex] : -surplus[vertex]);
  }
  return counts;
}

}  // namespace rafter::profile
