#include "probe/cpu/latency.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "base/units.hpp"
#include "probe/cpu/buffer.hpp"
#include "probe/cpu/working_sets.hpp"

namespace rafter::probe {
namespace {

// Its work is in loads.
Task chase_task(void** start) {
  constexpr int loads_per_step = 8192;
  return {[position = start]() mutable {
    void** line = position;
#pragma GCC unroll 16
    for (int load = 0; load < loads_per_step; ++load) line = static_cast<void**>(*line);
    position = line;
    return double{loads_per_step};
  }};
}

// Fetching the lines by the chase itself takes so long that neighbours evict them from a shared cache
// meanwhile.
void fetch(const Buffer& buffer, size_t stride_bytes) {
  constexpr int passes = 3;
  const auto* bytes = reinterpret_cast<const volatile char*>(buffer.data());
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t offset = 0; offset < buffer.bytes(); offset += stride_bytes) static_cast<void>(bytes[offset]);
  }
}

}  // namespace

void** link_at_random(void* first, size_t lines, size_t line_bytes) {
  std::vector<uint32_t> order(lines);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::minstd_rand());
  const auto line = [&](size_t visit) {
    return static_cast<void*>(static_cast<char*>(first) + order[visit] * line_bytes);
  };
  for (size_t visit = 0; visit < lines; ++visit)
    *static_cast<void**>(line(visit)) = line(visit + 1 < lines ? visit + 1 : 0);
  return static_cast<void**>(line(0));
}

std::map<Level, double> measure_latencies_ns(const Cpu& cpu, uint64_t spare_bytes, const Schedule& schedule) {
  const std::span<const Cpu> alone(&cpu, 1);
  Team team(alone);
  const size_t line_bytes = line_bytes_of(cpu);
  std::vector<Level> levels;
  std::vector<Buffer> buffers;
  std::vector<Experiment> experiments;
  for (const Level level : all_levels) {
    const size_t bytes =
        std::min<size_t>(working_set_bytes(alone, cpu, level).value_or(0), spare_bytes * 3 / 4);
    if (bytes == 0 || !overflows_levels_above(alone, cpu, level, bytes)) continue;
    const Buffer& buffer = buffers.emplace_back(bytes);
    const size_t lines = bytes / line_bytes;
    void** start = nullptr;
    team.run(1, [&](size_t) { start = link_at_random(buffer.data(), lines, line_bytes); });
    Task task = chase_task(start);
    if (level == Level::dram) {
      // Warms the page tables only. The chase never gets round its cycle, so it finds no line twice.
      task.prepare = [=] { fetch(buffer, 4 * kibibyte); };
    } else {
      task.prepare = [=] { fetch(buffer, line_bytes); };
      task.warm_up_work = static_cast<double>(lines);
    }
    experiments.push_back({{task}});
    levels.push_back(level);
  }
  const std::vector<Rate> rates = measure_interleaved(team, experiments, schedule);
  std::map<Level, double> latencies;
  for (size_t i = 0; i < levels.size(); ++i) latencies[levels[i]] = giga / rates[i].work_per_second;
  return latencies;
}

}  // namespace rafter::probe
