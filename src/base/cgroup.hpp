#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace rafter {

// Empty where there is no limit.
struct CgroupLimits {
  std::optional<double> quota_cpus;
  std::optional<uint64_t> memory_bytes;
};

// The tightest limits of this process's cgroups and their ancestors, in version 1, version 2 or a mixture.
// /proc and the mount points are looked for under `root`.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace rafter
