#include "probe/cpu/working_sets.hpp"

#include <algorithm>
#include <set>

#include "probe/cpu/buffer.hpp"

namespace rafter::probe {
namespace {

// Caches that resist thrashing keep a part of any stream. At this ratio they save an eighth of it at most.
constexpr size_t overflow_factor = 8;
// For a last level that the system does not mention, as on many Arm servers.
constexpr size_t least_dram_bytes = 256 * mebibyte;

// What can be relied on to stay in the cache.
size_t least_bytes(const Cache& cache) {
  return cache.usable_bytes.value_or(cache.reported_bytes.value_or(0));
}

// What it may hold when the neighbours are quiet. A VM may report all of its host's cache, of which it never
// gets more than a part.
size_t most_bytes(const Cache& cache) {
  const size_t least = least_bytes(cache);
  return std::clamp<size_t>(cache.reported_bytes.value_or(0), least, 4 * least);
}

size_t most_share(std::span<const Cpu> team, const Cpu& cpu, size_t cache) {
  return most_bytes(cpu.caches[cache]) / threads_sharing(team, cpu, cache);
}

}  // namespace

size_t line_bytes_of(const Cpu& cpu) { return std::max(64, cpu.caches.front().line_bytes.value_or(0)); }

std::vector<int> thread_counts(std::span<const Cpu> cpus) {
  const auto all = static_cast<int>(cpus.size());
  std::set<int> counts{count_distinct(cpus, &Cpu::core), all};
  for (int count = 1; count < all; count *= 2) counts.insert(count);
  return {counts.begin(), counts.end()};
}

int threads_sharing(std::span<const Cpu> team, const Cpu& cpu, size_t cache) {
  return static_cast<int>(std::ranges::count_if(team, [&](const Cpu& other) {
    return cache < other.caches.size() && other.caches[cache].instance == cpu.caches[cache].instance;
  }));
}

size_t cached_bytes(std::span<const Cpu> team, const Cpu& cpu) {
  size_t bytes = 0;
  for (size_t cache = 0; cache < cpu.caches.size(); ++cache) bytes += most_share(team, cpu, cache);
  return bytes;
}

std::optional<size_t> working_set_bytes(std::span<const Cpu> team, const Cpu& cpu, Level level) {
  if (level == Level::dram)
    return std::max(
        {overflow_factor * cached_bytes(team, cpu), least_dram_bytes / team.size(), 4 * mebibyte});
  const auto cache = static_cast<size_t>(level);
  if (cache >= cpu.caches.size() || least_bytes(cpu.caches[cache]) == 0) return std::nullopt;
  const size_t share = least_bytes(cpu.caches[cache]) / threads_sharing(team, cpu, cache);
  if (cache == 0) return share / 2;
  const size_t above = most_share(team, cpu, cache - 1);
  const size_t bytes = above == 0 ? share / 2 : std::clamp(share / 2, above * 3 / 2, overflow_factor * above);
  // A cache that is hardly larger than the one above is a victim cache, and the two hold different lines.
  return bytes <= share + above ? std::optional(bytes) : std::nullopt;
}

std::vector<size_t> working_sets(std::span<const Cpu> team, Level level) {
  std::vector<size_t> sets;
  for (const Cpu& cpu : team) {
    const std::optional<size_t> bytes = working_set_bytes(team, cpu, level);
    if (!bytes) return {};
    sets.push_back(*bytes);
  }
  return sets;
}

bool overflows_levels_above(std::span<const Cpu> team, const Cpu& cpu, Level level, size_t bytes) {
  if (level == Level::dram) return bytes >= std::max(2 * cached_bytes(team, cpu), 2 * mebibyte);
  return level == Level::l1 || bytes >= most_share(team, cpu, static_cast<size_t>(level) - 1) * 3 / 2;
}

}  // namespace rafter::probe
