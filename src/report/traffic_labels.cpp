#include "report/traffic_labels.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/units.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::report {
namespace {

std::string count_of_bytes(uint64_t bytes) { return format_count(static_cast<double>(bytes), "B"); }

}  // namespace

bool is_range(const Loop& loop, Level level) {
  if (!loop.traffic || !loop.traffic->levels.contains(level)) return false;
  // The model itself is good to a tenth.
  const LevelTraffic& traffic = loop.traffic->levels.at(level);
  return traffic.doubt_bytes > traffic.bytes() / 10;
}

std::string bytes_label(const Loop& loop, Level level) {
  const auto bytes = bytes_at(loop, level);
  if (!bytes) return "?";
  if (!is_range(loop, level)) return count_of_bytes(*bytes);
  const LevelTraffic& traffic = loop.traffic->levels.at(level);
  const std::string most = count_of_bytes(traffic.most_bytes());
  std::string least = count_of_bytes(traffic.least_bytes());
  const size_t unit = least.find(' ');
  if (traffic.least_bytes() == 0 || most.ends_with(least.substr(unit))) least.erase(unit);
  return least + "-" + most;
}

std::string intensity_label(const Loop& loop, Level level) {
  const auto bytes = bytes_at(loop, level);
  if (!bytes || !loop.work) return "?";
  if (!is_range(loop, level) || loop.work->flops() == 0)
    return *bytes == 0 ? "-" : number_label(intensity_at(loop, level));
  const LevelTraffic& traffic = loop.traffic->levels.at(level);
  const auto over = [&](uint64_t moved_bytes) {
    return format_number(static_cast<double>(loop.work->flops()) / static_cast<double>(moved_bytes));
  };
  if (traffic.least_bytes() == 0) return ">" + over(traffic.most_bytes());
  return over(traffic.most_bytes()) + "-" + over(traffic.least_bytes());
}

std::string number_label(const std::optional<double>& value) {
  if (!value) return "?";
  return *value > 0 && *value < 0.001 ? "<0.001" : format_number(*value);
}

std::string caches_label(const Profile& profile) {
  std::vector<std::string> sizes;
  for (const CacheGeometry& cache : profile.caches)
    sizes.push_back(fmt::format("{} {}", name_of(cache.level), format_size(cache.bytes)));
  return fmt::format("{}", fmt::join(sizes, ", "));
}

}  // namespace rafter::report
