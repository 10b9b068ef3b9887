#include "base/cgroup.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace rafter {
namespace {

namespace fs = std::filesystem;

// Version 1 writes "no limit" as the largest number of pages that fits 63 bits.
constexpr uint64_t least_unlimited_bytes = uint64_t{1} << 62;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> lines_of(const fs::path& file) {
  return split(try_read_file(file).value_or(""), '\n');
}

// The numbers above zero that a file starts with: "max" and -1 both mean that there is no limit.
std::vector<uint64_t> numbers_in(const fs::path& file) {
  std::vector<uint64_t> numbers;
  std::istringstream stream(try_read_file(file).value_or(""));
  for (int64_t number = 0; stream >> number && number > 0;) numbers.push_back(number);
  return numbers;
}

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

void apply_group(const fs::path& folder, CgroupLimits& limits) {
  std::vector<uint64_t> quota_and_period = numbers_in(folder / "cpu.max");
  for (const char* name : {"cpu.cfs_quota_us", "cpu.cfs_period_us"}) {
    std::ranges::copy(numbers_in(folder / name), std::back_inserter(quota_and_period));
  }
  if (quota_and_period.size() == 2) {
    tighten(limits.quota_cpus,
            static_cast<double>(quota_and_period[0]) / static_cast<double>(quota_and_period[1]));
  }
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    for (const uint64_t bytes : numbers_in(folder / name)) {
      if (bytes < least_unlimited_bytes) tighten(limits.memory_bytes, bytes);
    }
  }
}

// /proc/self/mountinfo writes a space or a backslash as three octal digits.
std::string unescaped(std::string path) {
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos && at + 3 < path.size(); ++at) {
    path.replace(at, 4, 1, static_cast<char>(std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8)));
  }
  return path;
}

struct Mount {
  fs::path group;  // the one that appears at the mount point: a container sees only its own branch
  fs::path point;
  std::vector<std::string> controllers;  // empty in version 2
};

std::vector<Mount> cgroup_mounts(const fs::path& root) {
  std::vector<Mount> mounts;
  for (const std::string& line : lines_of(root / "proc/self/mountinfo")) {
    const std::vector<std::string> fields = split(line, ' ');
    const auto dash = std::ranges::find(fields, "-");
    if (dash - fields.begin() < 5 || fields.end() - dash < 4 || !dash[1].starts_with("cgroup")) continue;
    mounts.push_back({unescaped(fields[3]), root / fs::path(unescaped(fields[4])).relative_path(),
                      split(dash[1] == "cgroup" ? dash[3] : "", ',')});
  }
  return mounts;
}

bool holds(const Mount& mount, const std::vector<std::string>& controllers) {
  if (controllers.empty()) return mount.controllers.empty();
  return std::ranges::find(mount.controllers, controllers.front()) != mount.controllers.end();
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  const std::vector<Mount> mounts = cgroup_mounts(root);
  // Each line is NUMBER:CONTROLLERS:GROUP, and the group's name may hold further colons.
  for (const std::string& line : lines_of(root / "proc/self/cgroup")) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const fs::path group = line.substr(fields[0].size() + fields[1].size() + 2);
    for (const Mount& mount : mounts) {
      const fs::path below = group.lexically_relative(mount.group);
      if (!holds(mount, split(fields[1], ',')) || below.empty() || *below.begin() == "..") continue;
      fs::path folder = mount.point;
      apply_group(folder, limits);
      for (const fs::path& name : below) apply_group(folder /= name, limits);
    }
  }
  return limits;
}

}  // namespace rafter
