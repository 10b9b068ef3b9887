#include "probe/cpu/topology.hpp"

#include <fmt/core.h>
#include <hwloc.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <memory>
#include <set>

#include "base/error.hpp"
#include "probe/cpu/core_kinds.hpp"

namespace rafter::probe {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

std::vector<int> members(const Bitmap& set) {
  std::vector<int> numbers;
  for (int number = hwloc_bitmap_first(set.get()); number >= 0 && number <= hwloc_bitmap_last(set.get());
       number = hwloc_bitmap_next(set.get(), number)) {
    numbers.push_back(number);
  }
  return numbers;
}

// Takes from each branch of the tree in turn.
std::vector<hwloc_obj_t> spread_out(hwloc_obj_t object, const std::set<int>& granted) {
  if (object->type == HWLOC_OBJ_PU) return std::vector(granted.count(object->os_index), object);
  std::vector<std::vector<hwloc_obj_t>> branches;
  size_t longest = 0;
  for (hwloc_obj_t child : std::span(object->children, object->arity)) {
    longest = std::max(longest, branches.emplace_back(spread_out(child, granted)).size());
  }
  std::vector<hwloc_obj_t> order;
  for (size_t turn = 0; turn < longest; ++turn) {
    for (const auto& branch : branches) {
      if (turn < branch.size()) order.push_back(branch[turn]);
    }
  }
  return order;
}

template <class T>
std::optional<T> if_known(T value) {
  return value > 0 ? std::optional(value) : std::nullopt;
}

std::vector<Cache> caches_of(hwloc_topology_t machine, hwloc_obj_t unit, const Cpu& cpu) {
  std::vector<Cache> caches;
  for (const hwloc_obj_type_t type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE}) {
    hwloc_obj* cache = hwloc_get_ancestor_obj_by_type(machine, type, unit);
    if (cache == nullptr) break;
    const auto& stated = cache->attr->cache;
    const char* inclusive = hwloc_obj_get_info_by_name(cache, "Inclusive");
    caches.push_back({.instance = hwloc_bitmap_first(cache->cpuset),
                      .reported_bytes = if_known<uint64_t>(stated.size),
                      .line_bytes = if_known<int>(stated.linesize),
                      .associativity = if_known(stated.associativity),
                      .is_inclusive = inclusive ? std::optional(*inclusive == '1') : std::nullopt});
  }
  // Some sandboxes and Arm boards describe no caches. The sweep then looks for the usual three.
  if (caches.empty()) return {{cpu.core}, {cpu.core}, {cpu.package}};
  return caches;
}

// The ordinary memory of each group of CPUs: further nodes of a group are HBM, CXL or persistent memory.
std::vector<hwloc_obj_t> main_memory_nodes(hwloc_topology_t machine) {
  std::vector<hwloc_obj_t> nodes;
  for (hwloc_obj_t node = nullptr; (node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node));) {
    const auto overlaps = [&](hwloc_obj_t other) {
      return hwloc_bitmap_intersects(node->cpuset, other->cpuset);
    };
    if (!hwloc_bitmap_iszero(node->cpuset) && std::ranges::none_of(nodes, overlaps)) nodes.push_back(node);
  }
  return nodes;
}

Cpu describe_cpu(hwloc_topology_t machine, hwloc_obj_t unit, const std::vector<hwloc_obj_t>& nodes) {
  const auto first_cpu_of = [&](hwloc_obj_type_t type, int otherwise) {
    const hwloc_obj* ancestor = hwloc_get_ancestor_obj_by_type(machine, type, unit);
    return ancestor != nullptr ? hwloc_bitmap_first(ancestor->cpuset) : otherwise;
  };
  Cpu cpu{.number = static_cast<int>(unit->os_index)};
  cpu.core = first_cpu_of(HWLOC_OBJ_CORE, cpu.number);
  cpu.package = first_cpu_of(HWLOC_OBJ_PACKAGE, 0);
  cpu.caches = caches_of(machine, unit, cpu);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!hwloc_bitmap_isset(nodes[i]->cpuset, cpu.number)) continue;
    cpu.node = static_cast<int>(nodes[i]->os_index);
    // Half-way round the list is another package if there is one, and gives every node the same load.
    if (nodes.size() > 1) cpu.remote_node = nodes[(i + nodes.size() / 2) % nodes.size()]->os_index;
  }
  return cpu;
}

void put_whole_fast_cores_first(std::vector<Cpu>& cpus) {
  std::map<int, int> threads_of_core;
  std::multimap<std::pair<int, size_t>, Cpu> by_sibling_and_kind;  // keeps the order of equals
  for (const Cpu& cpu : cpus)
    by_sibling_and_kind.emplace(std::pair(threads_of_core[cpu.core]++, cpu.kind), cpu);
  cpus.clear();
  for (const auto& [key, cpu] : by_sibling_and_kind) cpus.push_back(cpu);
}

std::string processor_name(hwloc_obj_t object) {
  for (; object != nullptr; object = object->parent) {
    const char* model = hwloc_obj_get_info_by_name(object, "CPUModel");
    if (model == nullptr) model = hwloc_obj_get_info_by_name(object, "Architecture");
    if (model == nullptr) continue;
    const std::string name = model;
    return name.substr(0, name.find_last_not_of(' ') + 1);
  }
  return "Unnamed processor";
}

std::string memory_policy(hwloc_topology_t machine) {
  const Bitmap nodes(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  hwloc_membind_policy_t policy = HWLOC_MEMBIND_DEFAULT;
  // Containers often forbid the call, and then forbid setting a policy as well.
  hwloc_get_membind(machine, nodes.get(), &policy, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET);
  std::string text = std::to_string(policy);
  for (const int node : members(nodes)) text += fmt::format(",{}", node);
  return text;
}

}  // namespace

Topology describe_topology(hwloc_topology* machine, std::span<const int> cpu_numbers) {
  hwloc_obj_t root = hwloc_get_root_obj(machine);
  const auto units = spread_out(root, {cpu_numbers.begin(), cpu_numbers.end()});
  if (units.empty()) {
    throw UserError("hwloc knows none of the CPUs that this process may use",
                    "mount /sys, and unset any HWLOC_ variables");
  }
  Topology topology{.name = processor_name(units.front()), .memory_bytes = root->total_memory};
  const auto nodes = main_memory_nodes(machine);
  for (hwloc_obj_t unit : units) topology.cpus.push_back(describe_cpu(machine, unit, nodes));
  topology.kind_names = assign_core_kinds(machine, topology.cpus);
  put_whole_fast_cores_first(topology.cpus);
  return topology;
}

Topology granted_topology() {
  hwloc_topology_t handle = nullptr;
  if (hwloc_topology_init(&handle) != 0) throw std::bad_alloc();
  const std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> machine(handle,
                                                                                   hwloc_topology_destroy);
  const Bitmap affinity(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  // Left to itself, hwloc visits every CPU, granted or not, to ask it for its identity.
  hwloc_topology_set_flags(handle,
                           HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING | HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM);
  if (hwloc_topology_load(handle) != 0 ||
      hwloc_get_cpubind(handle, affinity.get(), HWLOC_CPUBIND_THREAD) != 0) {
    throw UserError(fmt::format("cannot find out which CPUs this process may use: {}", std::strerror(errno)),
                    "mount /sys, and unset any HWLOC_ variables");
  }
  Topology topology = describe_topology(handle, members(affinity));
  topology.memory_policy = memory_policy(handle);
  return topology;
}

int count_distinct(std::span<const Cpu> cpus, int Cpu::* member) {
  std::set<int> values;
  for (const Cpu& cpu : cpus) values.insert(cpu.*member);
  return static_cast<int>(values.size());
}

std::vector<int> cpu_numbers(std::span<const Cpu> cpus) {
  std::vector<int> numbers;
  for (const Cpu& cpu : cpus) numbers.push_back(cpu.number);
  return numbers;
}

}  // namespace rafter::probe
