// A nest that comes back to its data only after the cache has lost it.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"

namespace rafter::diagnose {
namespace {

std::optional<Advice> tile_transposition(const Subject& row) {
  const Streams across =
      streams_where(row.loop, [&](const Stream& stream) { return is_transposing(stream, row); });
  if (across.empty()) return std::nullopt;
  // A tile's rows are a few lines long, so the prefetchers start anew for each. In a wide matrix, each also
  // lies in a page of its own.
  const double tiled_efficiency = std::abs(*across.front()->stride_bytes) >= 4096 ? 0.25 : 0.5;
  return Advice{.evidence = fmt::format("{} walks along one array and across another, in steps of {}, so "
                                        "each element there costs a line from {}.",
                                        where(row.loop, across.front()->line),
                                        format_size(std::abs(*across.front()->stride_bytes)),
                                        name_of(source_of(across))),
                .change = "Tile both loops, to 32 by 32 elements.",
                .speedup = speedup_to_streaming(row, limits_when_contiguous(row, across), tiled_efficiency)};
}

// An array that is merely swept again, as in each time step, has no such companion: one that stays in cache
// for many turns of the inner loop, and then moves on.
bool has_moving_companion(const Stream& stream, const Subject& row) {
  return !streams_where(row.loop, [&](const Stream& other) {
            const double run_bytes = static_cast<double>(other.run_accesses) * other.access_bytes;
            return other.loop_address == stream.loop_address && is_contiguous(other) &&
                   4 * other.accesses > stream.accesses &&
                   10 * fetches_per_access(other, stream.reuse->level, row) <
                       fetches_per_access(stream, stream.reuse->level, row) &&
                   span_bytes(other) > 3 * run_bytes && 16 * run_bytes < span_bytes(stream);
          }).empty();
}

std::optional<Advice> tile_repeated_sweep(const Subject& row) {
  const Streams swept = streams_where(row.loop, [&](const Stream& stream) {
    return is_contiguous(stream) && stream.reuse && stream.reuse->is_own && stream.reuse->level > Level::l2 &&
           has_moving_companion(stream, row);
  });
  const Limits before = limits_of(row);
  if (swept.empty() || before.traffic_seconds() < 0.3 * row.loop.seconds) return std::nullopt;
  const Stream& main = *swept.front();
  const Level level = main.reuse->level;
  const double tile_bytes = bytes_above(Level::l3, row) / 2;
  const Limits after = limits_for_bytes(row, swept, [](const Stream& stream, Level at) {
    constexpr double least_uses_of_a_tile = 16;
    return static_cast<double>(stream.traffic.bytes(at)) / (at > Level::l2 ? least_uses_of_a_tile : 1);
  });
  return Advice{
      .evidence = fmt::format(
          "{} reads the same {} from {} {}, as only {} of {} is usable.", where(row.loop, main.line),
          format_size(static_cast<uint64_t>(span_bytes(main))), name_of(level),
          format_times(static_cast<double>(main.traffic.bytes(level)) / span_bytes(main)),
          format_size(static_cast<uint64_t>(bytes_above(level, row))), name_of(level_above(level, row))),
      .change = fmt::format("Tile the loops, so that all work on about {} of it is done at once.",
                            format_size(std::bit_floor(static_cast<uint64_t>(tile_bytes)))),
      .speedup = speedup_for_traffic(row, before, after)};
}

}  // namespace

std::optional<Advice> cache_blocking(const Subject& row) {
  const auto tiled = tile_transposition(row);
  return tiled ? tiled : tile_repeated_sweep(row);
}

}  // namespace rafter::diagnose
