#include "profile/rows/page_homes.hpp"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <set>

namespace rafter::profile {

std::vector<int> nodes_of_pages(pid_t process, std::span<const uint64_t> addresses) {
  std::vector<int> nodes(addresses.size(), -1);
  // Without nodes to move them to, this only asks where the pages are.
  if (syscall(SYS_move_pages, process, addresses.size(), addresses.data(), nullptr, nodes.data(), 0) != 0)
    std::ranges::fill(nodes, -1);
  return nodes;
}

std::shared_ptr<PageHomes> PageHomes::of_this_machine() {
  static const std::vector<int> node_of_cpu = [] {
    std::vector<int> nodes(sysconf(_SC_NPROCESSORS_CONF), -1);
    for (size_t cpu = 0; cpu < nodes.size(); ++cpu) {
      std::error_code error;
      for (const auto& entry :
           std::filesystem::directory_iterator(fmt::format("/sys/devices/system/cpu/cpu{}", cpu), error)) {
        const std::string name = entry.path().filename();
        if (name.starts_with("node") && std::isdigit(name[4])) nodes[cpu] = std::stoi(name.substr(4));
      }
    }
    return nodes;
  }();
  std::set<int> nodes(node_of_cpu.begin(), node_of_cpu.end());
  nodes.erase(-1);
  return nodes.size() > 1 ? std::make_shared<PageHomes>(node_of_cpu) : nullptr;
}

PageCount PageHomes::count(const Sample& sample, CodeAddress place) {
  // Each look decodes a block and makes a system call, in the one thread that serves all of the program's.
  constexpr double seconds_between_looks = 0.005;
  if (sample.time_seconds < next_seconds_ || !place.module) return {};
  next_seconds_ = sample.time_seconds + seconds_between_looks;
  const Function* function = functions_.at(place);
  const int instruction = function ? function->index_at(place.address) : no_index;
  if (instruction == no_index) return {};
  std::vector<uint64_t> addresses;
  for (const isa::DataAccess& access : isa::accesses_near(*function, instruction, sample.registers)) {
    if (access.address) addresses.push_back(*access.address);
  }
  return count(sample, addresses);
}

PageCount PageHomes::count(const Sample& sample, std::span<const uint64_t> addresses) const {
  PageCount pages;
  if (addresses.empty() || sample.cpu >= node_of_cpu_.size() || node_of_cpu_[sample.cpu] < 0) return pages;
  for (const int node : nodes_(sample.process, addresses)) {
    if (node >= 0) pages.add({1, node != node_of_cpu_[sample.cpu]});
  }
  return pages;
}

}  // namespace rafter::profile
