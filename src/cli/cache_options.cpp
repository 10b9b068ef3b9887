#include "cli/cache_options.hpp"

#include <fmt/core.h>

#include <charconv>
#include <sstream>

#include "base/error.hpp"
#include "base/units.hpp"
#include "cachesim/cache.hpp"
#include "cachesim/geometry.hpp"

namespace rafter::cli {

std::vector<CacheGeometry> parse_caches(const std::string& text) {
  const auto refuse = [&](const char* cause) {
    throw UserError(
        fmt::format("--caches '{}' {}", text, cause),
        "give up to three rising sizes from L1 on, each with its ways if you like: 32KiB:8,1MiB:16,24MiB");
  };
  std::vector<CacheGeometry> caches;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) {
    const size_t colon = std::min(part.find(':'), part.size());
    const auto bytes = parse_size(part.substr(0, colon));
    if (!bytes || *bytes < 1024 || *bytes > uint64_t{2} << 30)
      refuse("has a size that is not from 1 KiB to 2 GiB");
    if (caches.size() == 3) refuse("has more than three levels");
    if (!caches.empty() && *bytes <= caches.back().bytes) refuse("has a level no larger than the one before");
    CacheGeometry& cache = caches.emplace_back(static_cast<Level>(caches.size()), *bytes);
    cache.instances = 0;
    if (colon == part.size()) continue;
    const char* last = part.data() + part.size();
    const auto [end, error] = std::from_chars(&part[colon + 1], last, cache.ways);
    if (error != std::errc{} || end != last || cache.ways < 1 || cache.ways > cachesim::most_ways)
      refuse("has a number of ways that is not from 1 to 16");
  }
  if (caches.empty()) refuse("names no cache");
  return caches;
}

void choose_caches(profile::RunOptions& options, const Machine& machine, int ranks) {
  if (!options.simulates_caches) return options.caches.clear();
  if (options.caches.empty()) options.caches = cachesim::caches_of(machine, ranks);
  // Of those that the user described, the last of several is shared and the others are private.
  for (CacheGeometry& cache : options.caches) {
    if (cache.instances == 0)
      cache.instances = cache.level != Level::l1 && &cache == &options.caches.back() ? 1 : machine.threads;
  }
}

}  // namespace rafter::cli
