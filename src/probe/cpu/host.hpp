#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/cgroup.hpp"
#include "probe/cpu/topology.hpp"

namespace rafter::probe {

// All that is known of the machine and the grant without measuring.
struct Host {
  Topology topology;
  CgroupLimits limits;
  std::vector<std::string> features;
  uint64_t spare_bytes = 0;  // what a measurement may allocate
};

Host this_host();

// The features that matter to a roofline, out of the text of /proc/cpuinfo.
std::vector<std::string> instruction_set_features(std::string_view cpuinfo);

// The first of these CPUs, as many as the quota can keep busy.
std::vector<Cpu> within_quota(std::vector<Cpu> cpus, const CgroupLimits& limits);

// Equal for two hosts if the roofs of one serve for the other.
uint64_t fingerprint(const Host& host);

}  // namespace rafter::probe
