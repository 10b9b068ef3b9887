// A loop that reads lines from DRAM only to overwrite them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "model/traffic_limit.hpp"

namespace rafter::diagnose {

std::optional<Advice> write_allocate(const Subject& row) {
  const Placement& placement = *row.loop.placement;
  constexpr double least_fraction = 0.55;
  if (placement.memory_bound != Level::dram || placement.roof_fraction < least_fraction) return std::nullopt;
  const Streams written = streams_where(row.loop, [&](const Stream& stream) {
    constexpr double least_run_bytes = 2048;
    const double fetched = fetches_per_access(stream, Level::dram, row) * line_bytes(row);
    return stream.stores && !stream.loads && is_contiguous(stream) && fetched > 0.8 * stream.access_bytes &&
           static_cast<double>(stream.run_accesses) * stream.access_bytes > least_run_bytes;
  });
  // A core combines the non-temporal stores of a few lines only.
  constexpr size_t most_streams = 4;
  if (written.empty() || written.size() > most_streams) return std::nullopt;

  LevelTraffic traffic = row.loop.traffic->levels.at(Level::dram);
  const uint64_t all_bytes = traffic.bytes();
  Work work = row.work();
  for (const Stream* stream : written) {
    traffic.read_bytes -= std::min(stream->traffic.levels.at(Level::dram).read_bytes, traffic.read_bytes);
    work.non_temporal_bytes += stream->traffic.levels.at(Level::dram).written_bytes;
  }
  const auto roof = row.roofs.find(Level::dram, model::nearest_pattern(traffic, work));
  if (!roof) return std::nullopt;
  Limits before = limits_of(row), after = before;
  before.level_seconds[Level::dram] = placement.roof_fraction * row.loop.seconds;
  after.level_seconds[Level::dram] = static_cast<double>(traffic.bytes()) / giga / roof->gbytes_per_s;
  const auto wasted_bytes = static_cast<double>(all_bytes - traffic.bytes());
  return Advice{
      .evidence = fmt::format("{} reads {} from DRAM only to overwrite it, which is {} of its traffic there.",
                              where(row.loop, written.front()->line), format_count(wasted_bytes, "B"),
                              format_share(wasted_bytes / static_cast<double>(all_bytes))),
      .change =
          "Write the result over one of the inputs, or use non-temporal stores (_mm256_stream_pd and its "
          "kin).",
      .speedup = speedup_for_traffic(row, before, after)};
}

}  // namespace rafter::diagnose
