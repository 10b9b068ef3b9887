#include "profile/counting/copy_graph.hpp"

#include <cmath>

namespace rafter::profile {
namespace {

int replicas_of(const Function& function, int index) {
  // An increment in memory takes some 6 cycles to reach the next; 96 instructions hide that on a core
  // that runs 8 a cycle, and still fit every micro-op cache.
  constexpr int instructions_per_counter = 96;
  constexpr int most_replicas = 8;
  if (index == no_index || !function.loops[index].is_innermost) return 1;
  int instructions = 0;
  for (const int block : function.loops[index].blocks) {
    const Flow flow = function.last_of(block).flow;
    if (flow != Flow::next && flow != Flow::branch && flow != Flow::jump) return 1;
    instructions += function.blocks[block].size();
  }
  return std::clamp(instructions_per_counter / instructions, 1, most_replicas);
}

class GraphBuilder {
 public:
  explicit GraphBuilder(const Function& function) : function_(function), nodes_of_(function.blocks.size()) {}

  CopyGraph build() {
    for (int block = 0; block < std::ssize(function_.blocks); ++block) {
      if (!nodes_of_[block].empty()) continue;
      const int loop = function_.blocks[block].loop;
      const int replicas = replicas_of(function_, loop);
      for (int replica = 0; replica < replicas; ++replica) {
        for (const int member : replicas == 1 ? std::vector{block} : function_.loops[loop].blocks) {
          add_node(member, replica, replicas);
        }
      }
    }
    for (int node = 0; node < std::ssize(graph_.nodes); ++node) add_links(node);
    return std::move(graph_);
  }

 private:
  void add_node(int block, int replica, int replicas) {
    constexpr double assumed_trips = 16;
    const int loop = function_.blocks[block].loop;
    const int depth = loop == no_index ? 0 : std::min(function_.loops[loop].depth, 16);
    nodes_of_[block].push_back(static_cast<int>(graph_.nodes.size()));
    graph_.nodes.push_back({block, replica, std::pow(assumed_trips, depth) / replicas});
  }

  void add_links(int index) {
    CopyGraph::Node& node = graph_.nodes[index];
    if (node.replica == 0 && function_.blocks[node.block].entry != Entry::none)
      node.entry = add({.to = index});
    const Instruction& last = function_.last_of(node.block);
    if (last.flow == Flow::branch || last.flow == Flow::jump) node.taken = add(link_to(last.target, index));
    if (last.flow == Flow::branch || last.flow == Flow::next) {
      node.next = add(link_to(last.range().end, index));
    } else if (last.flow != Flow::jump) {
      node.next = add({.from = index});
    }
  }

  CopyGraph::Link link_to(uint64_t address, int from) const {
    const int block = function_.block_at(address);
    if (block == no_index) return {.from = from, .exit_address = address};
    const CopyGraph::Node& source = graph_.nodes[from];
    const std::vector<int>& replicas = nodes_of_[block];
    if (replicas.size() == 1 || function_.blocks[block].loop != function_.blocks[source.block].loop) {
      return {from, replicas.front()};
    }
    // Each backward branch leads on into the next replica, where it can often fall through.
    const bool is_backward = block <= source.block;
    return {from, replicas[(source.replica + is_backward) % replicas.size()]};
  }

  int add(const CopyGraph::Link& link) {
    graph_.links.push_back(link);
    return static_cast<int>(graph_.links.size() - 1);
  }

  const Function& function_;
  std::vector<std::vector<int>> nodes_of_;
  CopyGraph graph_;
};

}  // namespace

CopyGraph build_copy_graph(const Function& function) { return GraphBuilder(function).build(); }

}  // namespace rafter::profile
