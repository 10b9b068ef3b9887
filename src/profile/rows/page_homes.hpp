#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "profile/process/sampler.hpp"
#include "profile/rows/function_index.hpp"

namespace rafter::profile {

struct PageCount {
  uint64_t located = 0;
  uint64_t remote = 0;  // of those: on another NUMA node than the thread that used them

  void add(const PageCount& other) {
    located += other.located;
    remote += other.remote;
  }
};

// The NUMA node of each address of a process, or a negative number where it has no page or may not be asked.
std::vector<int> nodes_of_pages(pid_t process, std::span<const uint64_t> addresses);

// Tells how many of the pages that a sample was working on lie on another node than its CPU.
class PageHomes {
 public:
  using NodesOfPages = std::function<std::vector<int>(pid_t, std::span<const uint64_t>)>;

  // `node_of_cpu` is negative for a CPU whose node is unknown.
  explicit PageHomes(std::vector<int> node_of_cpu, NodesOfPages nodes = nodes_of_pages)
      : node_of_cpu_(std::move(node_of_cpu)), nodes_(std::move(nodes)) {}
  // Null on a machine of one node.
  static std::shared_ptr<PageHomes> of_this_machine();

  // Looks at a part of the samples only, and gives nothing for the rest. `place` is the sample's.
  PageCount count(const Sample& sample, CodeAddress place);
  PageCount count(const Sample& sample, std::span<const uint64_t> addresses) const;

 private:
  std::vector<int> node_of_cpu_;
  NodesOfPages nodes_;
  FunctionIndex functions_;  // its own, since what the profiler has decoded decides what is a row
  double next_seconds_ = 0;
};

}  // namespace rafter::profile
