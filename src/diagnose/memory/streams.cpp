#include "diagnose/memory/streams.hpp"

#include <algorithm>
#include <cmath>

namespace rafter::diagnose {
namespace {

bool stores_in_place(const Stream& stream, const Subject& row) {
  return stream.stores && !stream.is_non_temporal && fetches_per_access(stream, Level::l2, row) < 0.1;
}

}  // namespace

Streams streams_where(const Loop& loop, const std::function<bool(const Stream&)>& is_wanted) {
  Streams found;
  for (const Stream& stream : loop.streams) {
    if (loop.traffic && stream.accesses > 0 && is_wanted(stream)) found.push_back(&stream);
  }
  return found;
}

bool is_contiguous(const Stream& stream) {
  return stream.stride_bytes && std::abs(*stream.stride_bytes) == stream.access_bytes;
}

bool is_strided(const Stream& stream, const Subject& row) {
  const auto stride = static_cast<double>(std::abs(stream.stride_bytes.value_or(0)));
  // Lines that L1 could hold are a matter of its sets.
  const double conflicts = stream.reuse && stream.reuse->level == Level::l2 ? stream.conflict_share : 0;
  return stride >= line_bytes(row) && 2 * stream.access_bytes <= line_bytes(row) &&
         fetches_per_access(stream, Level::l2, row) - conflicts >= 0.5;
}

bool is_transposing(const Stream& stream, const Subject& row) {
  return is_strided(stream, row) && stream.reuse && stream.reuse->is_own &&
         static_cast<double>(stream.reuse->distance_bytes) < span_bytes(stream) / 4 &&
         !streams_where(
              row.loop,
              [&](const Stream& other) {
                const bool is_used_again = other.reuse && other.reuse->share > 0.5 &&
                                           static_cast<double>(other.reuse->distance_bytes) <=
                                               2 * static_cast<double>(stream.reuse->distance_bytes);
                return other.loop_address == stream.loop_address && is_contiguous(other) && !is_used_again &&
                       static_cast<double>(other.traffic.bytes(Level::l2)) > used_bytes(stream) / 2;
              })
              .empty();
}

double used_bytes(const Stream& stream) { return static_cast<double>(stream.accesses) * stream.access_bytes; }

double span_bytes(const Stream& stream) {
  return static_cast<double>(stream.last_address - stream.first_address);
}

double line_bytes(const Subject& row) {
  return row.profile.caches.empty() ? 64 : row.profile.caches.front().line_bytes;
}

double fetches_per_access(const Stream& stream, Level level, const Subject& row) {
  const auto found = stream.traffic.levels.lower_bound(level);
  if (found == stream.traffic.levels.end()) return 0;
  return static_cast<double>(found->second.read_bytes) / line_bytes(row) /
         static_cast<double>(stream.accesses);
}

Level source_of(const Streams& streams) {
  std::map<Level, double> bytes;
  for (const Stream* stream : streams) {
    for (const auto& [level, traffic] : stream->traffic.levels)
      bytes[level] += static_cast<double>(traffic.least_bytes());
  }
  Level source = Level::l2;
  for (const auto& [level, its_bytes] : bytes) {
    if (its_bytes > 0.3 * bytes.begin()->second) source = level;
  }
  return source;
}

Level level_above(Level level, const Subject& row) {
  Level above = Level::l1;
  for (const CacheGeometry& cache : row.profile.caches) {
    if (cache.level < level) above = cache.level;
  }
  return above;
}

double bytes_above(Level level, const Subject& row) {
  const auto cache = std::ranges::find(row.profile.caches, level_above(level, row), &CacheGeometry::level);
  if (cache == row.profile.caches.end()) return 0;
  // An MPI rank's caches are its own share already.
  const double threads = row.loop.concurrency() / (row.loop.ranks ? row.loop.ranks->count : 1);
  return static_cast<double>(cache->bytes) / std::max(std::round(threads) / cache->instances, 1.0);
}

Streams with_their_stores(const Subject& row, const Streams& streams) {
  return streams_where(row.loop, [&](const Stream& other) {
    return std::ranges::any_of(streams, [&](const Stream* stream) {
      return stream == &other || (stores_in_place(other, row) && other.loop_address == stream->loop_address &&
                                  other.stride_bytes == stream->stride_bytes);
    });
  });
}

Limits limits_for_bytes(const Subject& row, const Streams& streams,
                        const std::function<double(const Stream&, Level)>& bytes_after) {
  Limits limits = limits_of(row);
  for (const auto& [level, traffic] : row.loop.traffic->levels) {
    auto bytes = static_cast<double>(traffic.bytes());
    for (const Stream* stream : streams)
      bytes -= std::max(static_cast<double>(stream->traffic.bytes(level)) - bytes_after(*stream, level), 0.0);
    limits.level_seconds[level] = traffic_seconds(row, level, std::max(bytes, 0.0));
  }
  return limits;
}

Limits limits_when_contiguous(const Subject& row, const Streams& streams) {
  return limits_for_bytes(row, with_their_stores(row, streams), [&](const Stream& stream, Level) {
    return used_bytes(stream) * (stream.stores && !stores_in_place(stream, row) ? 2 : 1);
  });
}

double speedup_to_streaming(const Subject& row, Limits after, double efficiency) {
  for (auto& [level, seconds] : after.level_seconds) seconds /= efficiency;
  return speedup_to(row, after);
}

double speedup_for_traffic(const Subject& row, const Limits& before, const Limits& after) {
  return std::min(before.seconds() / after.seconds(), speedup_to(row, after));
}

}  // namespace rafter::diagnose
