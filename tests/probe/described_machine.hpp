#pragma once

#include <hwloc.h>

#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "probe/cpu/topology.hpp"

namespace rafter::probe {

// In the syntax of hwloc's synthetic topologies, where CPUs are numbered from left to right.
inline constexpr const char* two_epycs =
    "pack:2 [numa] l3:8(size=32MiB) l2:8(size=1MiB) l1d:1(size=32KiB) core:1 pu:2";
inline constexpr const char* one_xeon =
    "pack:1 l3:1(size=105MiB) l2:56(size=2MiB) l1d:1(size=48KiB) core:1 pu:2";

// A machine that the tests do not run on.
class DescribedMachine {
 public:
  explicit DescribedMachine(const char* description) {
    hwloc_topology_t handle = nullptr;
    hwloc_topology_init(&handle);
    machine_.reset(handle);
    if (hwloc_topology_set_synthetic(handle, description) != 0 || hwloc_topology_load(handle) != 0) {
      throw std::invalid_argument(description);
    }
  }

  // `cpus` is a list such as "0-3,8". A higher efficiency is a faster core.
  void add_kind(const char* cpus, int efficiency, std::string fact, std::string value) {
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, cpus);
    hwloc_info_s info{fact.data(), value.data()};
    hwloc_cpukinds_register(machine_.get(), set, efficiency, 1, &info, 0);
    hwloc_bitmap_free(set);
  }

  void set_cache_size(int cpu, hwloc_obj_type_t type, uint64_t bytes) {
    hwloc_obj_t unit = hwloc_get_pu_obj_by_os_index(machine_.get(), cpu);
    hwloc_get_ancestor_obj_by_type(machine_.get(), type, unit)->attr->cache.size = bytes;
  }

  Topology grant(const std::vector<int>& cpus) const { return describe_topology(machine_.get(), cpus); }

  Topology whole() const {
    std::vector<int> cpus(hwloc_get_nbobjs_by_type(machine_.get(), HWLOC_OBJ_PU));
    std::iota(cpus.begin(), cpus.end(), 0);
    return grant(cpus);
  }

 private:
  std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> machine_{nullptr,
                                                                              hwloc_topology_destroy};
};

}  // namespace rafter::probe
