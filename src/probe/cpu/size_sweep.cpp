#include "probe/cpu/size_sweep.hpp"

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "probe/cpu/buffer.hpp"
#include "probe/cpu/memory_kernels.hpp"
#include "probe/cpu/memory_tasks.hpp"

namespace rafter::probe {
namespace {

constexpr double smallest_bytes = 8 * kibibyte;
// Less than any step between two levels, and more than a plateau slopes for misses in the TLB.
constexpr double least_step = 1.25;
constexpr double tolerated_miss_share = 0.25;
// The next level's plateau lies between these multiples of the size at which a level ends.
constexpr double plateau_start = 2.5;
constexpr double plateau_end = 5;

std::optional<double> plateau_seconds(std::span<const SweepPoint> curve, double start_bytes) {
  std::vector<double> times;
  for (const auto& [bytes, seconds_per_byte] : curve) {
    if (bytes >= start_bytes && bytes <= start_bytes * plateau_end / plateau_start)
      times.push_back(seconds_per_byte);
  }
  return times.empty() ? std::nullopt : std::optional(median(times));
}

// Where the curve rises above a time for the last time. One slow point on a plateau does not end the level.
std::optional<double> crossing_bytes(std::span<const SweepPoint> curve, double seconds_per_byte) {
  for (size_t i = curve.size(); i-- > 0;) {
    if (curve[i].seconds_per_byte > seconds_per_byte) continue;
    if (i + 1 == curve.size()) break;
    const SweepPoint& below = curve[i];
    const SweepPoint& above = curve[i + 1];
    const double share =
        (seconds_per_byte - below.seconds_per_byte) / (above.seconds_per_byte - below.seconds_per_byte);
    return std::lerp(below.bytes, above.bytes, share);
  }
  return std::nullopt;
}

// The end of the level whose plateau starts at `start_bytes`.
std::optional<double> level_end_bytes(std::span<const SweepPoint> curve, double start_bytes) {
  const std::optional<double> hit = plateau_seconds(curve, start_bytes);
  const std::optional<double> knee = hit ? crossing_bytes(curve, least_step * *hit) : std::nullopt;
  const std::optional<double> miss = knee ? plateau_seconds(curve, plateau_start * *knee) : std::nullopt;
  if (!miss) return std::nullopt;
  // A low step puts a quarter of misses within the plateau's own noise, where the knee is the better guide.
  const double seconds_per_byte =
      std::max(std::lerp(*hit, *miss, tolerated_miss_share), std::sqrt(least_step) * *hit);
  return crossing_bytes(curve, seconds_per_byte);
}

std::vector<SweepPoint> measure_curve(const Cpu& cpu, size_t largest_bytes, const Schedule& schedule) {
  Team team({&cpu, 1});
  Buffer buffer(largest_bytes);
  team.run(1, [&](size_t) { buffer.fill(); });
  const MemoryKernels kernels = memory_kernels();
  const StreamKernel& load = *std::ranges::find(kernels.streams, Pattern::load, &StreamKernel::pattern);
  std::vector<SweepPoint> curve;
  std::vector<Experiment> experiments;
  // Sizes of 2, 3, 4, 6, 8, ... pages, on which those of real caches fall.
  for (size_t power = smallest_bytes; power <= largest_bytes; power *= 2) {
    for (const size_t bytes : {power, power * 3 / 2}) {
      if (bytes > largest_bytes) break;
      curve.push_back({static_cast<double>(bytes)});
      experiments.push_back(
          {.tasks = {resident_task(load, kernels, buffer, bytes)}, .sample_seconds = 0.5e-3});
    }
  }
  const std::vector<Rate> rates = measure_interleaved(team, experiments, schedule);
  for (size_t i = 0; i < curve.size(); ++i) curve[i].seconds_per_byte = 1 / rates[i].work_per_second;
  return curve;
}

}  // namespace

std::vector<std::optional<uint64_t>> usable_sizes(std::span<const SweepPoint> curve,
                                                  std::span<const Cache> caches) {
  std::vector<std::optional<uint64_t>> sizes;
  double start_bytes = smallest_bytes;
  for (const Cache& cache : caches) {
    std::optional<double> bytes = level_end_bytes(curve, start_bytes);
    if (bytes && cache.reported_bytes) {
      const auto reported = static_cast<double>(*cache.reported_bytes);
      // A little beyond its size, a cache still hits. Far beyond it, the step is the next level's.
      if (*bytes <= 1.5 * reported) bytes = std::min(*bytes, reported);
      if (*bytes > 4 * reported && &cache != &caches.back()) bytes.reset();
    }
    sizes.push_back(bytes ? std::optional(std::llround(*bytes / kibibyte) * kibibyte) : std::nullopt);
    start_bytes =
        std::max(start_bytes, plateau_start * sizes.back().value_or(cache.reported_bytes.value_or(0)));
  }
  return sizes;
}

std::vector<std::optional<uint64_t>> sweep_usable_sizes(const Cpu& cpu, uint64_t spare_bytes,
                                                        const Schedule& schedule) {
  // A VM seldom gets much of a huge cache, so the long sweep is made only if the short one ends too soon.
  const uint64_t short_bytes = std::min<uint64_t>(spare_bytes, 128 * mebibyte);
  const uint64_t long_bytes = std::min(spare_bytes, 4 * cpu.caches.back().reported_bytes.value_or(0));
  auto sizes = usable_sizes(measure_curve(cpu, short_bytes, schedule), cpu.caches);
  if (sizes.back() || long_bytes <= short_bytes) return sizes;
  return usable_sizes(measure_curve(cpu, long_bytes, schedule), cpu.caches);
}

}  // namespace rafter::probe
