#include "probe/cpu/host.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/files.hpp"
#include "probe/cpu/compute_kernels.hpp"

namespace rafter::probe {
namespace {

// The rest of the first line that starts with `key`.
std::string value_of(std::string_view text, std::string_view key) {
  const std::string lines = fmt::format("\n{}", text);
  const size_t start = lines.find(fmt::format("\n{}", key));
  if (start == std::string::npos) return "";
  const size_t value = start + 1 + key.size();
  return lines.substr(value, lines.find('\n', value) - value);
}

// Half of what is left, so that neither Rafter nor a neighbour is killed for want of memory.
uint64_t spare_bytes(const Host& host) {
  const std::string meminfo = try_read_file("/proc/meminfo").value_or("");
  uint64_t bytes = std::strtoull(value_of(meminfo, "MemAvailable:").c_str(), nullptr, 10) * 1024;
  if (bytes == 0) bytes = host.topology.memory_bytes;
  bytes = std::min(bytes, host.limits.memory_bytes.value_or(bytes));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  }
  return bytes / 2;
}

// FNV-1a, because std::hash may change between builds.
uint64_t stable_hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

}  // namespace

Host this_host() {
  Host host{granted_topology(), read_cgroup_limits(),
            instruction_set_features(try_read_file("/proc/cpuinfo").value_or(""))};
  host.spare_bytes = spare_bytes(host);
  return host;
}

std::vector<std::string> instruction_set_features(std::string_view cpuinfo) {
  constexpr std::array of_interest{"sse2",     "ssse3",       "sse4_2",      "avx",      "avx2",
                                   "fma",      "f16c",        "avx512f",     "avx512vl", "avx512dq",
                                   "avx512bw", "avx512_bf16", "avx512_fp16", "amx_tile", "asimd",
                                   "asimdhp",  "sve",         "sve2",        "sme"};
  const std::string listed = value_of(cpuinfo, "flags") + value_of(cpuinfo, "Features") + " ";
  std::vector<std::string> features;
  for (const char* feature : of_interest) {
    if (listed.find(fmt::format(" {} ", feature)) != std::string::npos) features.emplace_back(feature);
  }
  return features;
}

std::vector<Cpu> within_quota(std::vector<Cpu> cpus, const CgroupLimits& limits) {
  if (limits.quota_cpus)
    cpus.resize(std::min(cpus.size(), static_cast<size_t>(std::ceil(*limits.quota_cpus))));
  return cpus;
}

uint64_t fingerprint(const Host& host) {
  const Topology& topology = host.topology;
  // No host name: containers get a new one at each start. Memory in GiB: its total wavers from boot to boot.
  std::string text =
      fmt::format("{} {} {} {} {} {} {}", topology.name, simd_name(), fmt::join(host.features, ","),
                  topology.memory_bytes >> 30, topology.memory_policy, host.limits.quota_cpus.value_or(0),
                  host.limits.memory_bytes.value_or(0));
  for (const Cpu& cpu : topology.cpus) {
    text += fmt::format(";{} {} {} {}", cpu.number, cpu.core, cpu.node, cpu.kind);
    for (const Cache& cache : cpu.caches)
      text += fmt::format(" {}:{}", cache.instance, cache.reported_bytes.value_or(0));
  }
  return stable_hash(text);
}

}  // namespace rafter::probe
