#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct hwloc_topology;

namespace rafter::probe {

// A data cache as one CPU sees it.
struct Cache {
  int instance = 0;  // the same for all CPUs that share it
  std::optional<uint64_t> reported_bytes;
  std::optional<uint64_t> usable_bytes;  // empty until a sweep has found it
  std::optional<int> line_bytes;
  std::optional<int> associativity;
  std::optional<bool> is_inclusive;
};

// A hardware thread.
struct Cpu {
  int number = 0;  // the operating system's
  int core = 0;
  int package = 0;
  int node = 0;
  std::optional<int> remote_node;  // a NUMA node that is far from this one
  size_t kind = 0;                 // an index into Topology::kind_names
  std::vector<Cache> caches;       // from L1 outward
};

struct Topology {
  std::string name;
  // The first n give n threads the most: faster cores before slower ones, whole cores before their SMT
  // siblings, and neighbours in the list as far apart in the machine as they can be.
  std::vector<Cpu> cpus;
  std::vector<std::string> kind_names;  // fastest first
  uint64_t memory_bytes = 0;
  std::string memory_policy;  // differs where `numactl` would place memory differently
};

// The CPUs that the calling thread may run on. Throws UserError if the system does not tell.
Topology granted_topology();

// The CPUs with these numbers, in a topology that hwloc has loaded.
Topology describe_topology(hwloc_topology* machine, std::span<const int> cpu_numbers);

// How many different values a member has: count_distinct(cpus, &Cpu::core) counts cores.
int count_distinct(std::span<const Cpu> cpus, int Cpu::* member);

std::vector<int> cpu_numbers(std::span<const Cpu> cpus);

}  // namespace rafter::probe
