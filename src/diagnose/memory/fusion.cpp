// Two loops in a row that each pull the same array through memory.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"

namespace rafter::diagnose {
namespace {

// Of the loop, or of the call that leads to it.
using Places = std::vector<SourcePlace>;
Places places_of(const Loop& loop) {
  Places places{loop.place};
  if (!loop.callers.empty() && loop.callers.front().share > 0.9) places.push_back(loop.callers.front().place);
  return places;
}

// In one function. In a time step each also follows the other, but only this order can be fused.
bool comes_before(const Loop& first, const Loop& second) {
  for (const SourcePlace& one : places_of(first)) {
    for (const SourcePlace& other : places_of(second)) {
      if (one.function == other.function && one.file == other.file && one.line && other.line)
        return one.line < other.line;
    }
  }
  return false;
}

// Neighbours, or a sum over all elements, may be needed before the second loop can begin.
bool goes_by_elements(const Loop& loop) {
  return std::ranges::all_of(loop.streams, [&](const Stream& stream) {
    return is_contiguous(stream) && stream.offset_bytes <= 2 * stream.access_bytes + 128 &&
           used_bytes(stream) < 1.5 * used_bytes(loop.streams.front());
  });
}

bool carries_a_chain(const Loop& loop) { return !loop.inner_loops.empty() && loop.inner_loops.front().chain; }

}  // namespace

std::optional<Advice> fusion(const Subject& row) {
  const auto takes_from_other_row = [&](const Stream& stream) {
    return stream.reuse && stream.reuse->level == Level::dram && stream.reuse->loop_id != row.loop.id;
  };
  Streams shared = streams_where(row.loop, takes_from_other_row);
  if (shared.empty()) return std::nullopt;
  const auto earlier = std::ranges::find(row.profile.loops, shared.front()->reuse->loop_id, &Loop::id);
  if (earlier == row.profile.loops.end() || !earlier->placement || earlier->streams.empty())
    return std::nullopt;
  std::erase_if(shared, [&](const Stream* stream) { return stream->reuse->loop_id != earlier->id; });
  const double passes = used_bytes(earlier->streams.front()) / used_bytes(*shared.front());
  if (!comes_before(*earlier, row.loop) || !goes_by_elements(*earlier) || !goes_by_elements(row.loop) ||
      carries_a_chain(*earlier) || std::abs(passes - 1) > 0.2)
    return std::nullopt;

  // The fused loop has the limits of both, less the second reading. What both store goes back once.
  Limits before = limits_of(row);
  Limits after = limits_for_bytes(row, shared, [](const Stream& stream, Level level) {
    return stream.reuse->was_store ? 0 : static_cast<double>(stream.traffic.levels.at(level).written_bytes);
  });
  const Limits first = limits_of(Subject(*earlier, row.profile));
  if (before.traffic_seconds() < 0.3 * row.loop.seconds) return std::nullopt;
  after.arithmetic_seconds += first.arithmetic_seconds;
  after.issue_seconds += first.issue_seconds;
  for (const auto& [level, seconds] : first.level_seconds) after.level_seconds[level] += seconds;
  double bytes = 0;
  for (const Stream* stream : shared)
    bytes += static_cast<double>(stream->traffic.levels.at(Level::dram).read_bytes);
  return Advice{
      .evidence = fmt::format(
          "{} reads {} from DRAM that {} has just been through: {} pass in between, and {} of {} is usable.",
          where(row.loop), format_count(bytes, "B"), where_within(*earlier),
          format_size(shared.front()->reuse->distance_bytes),
          format_size(static_cast<uint64_t>(bytes_above(Level::dram, row))),
          name_of(level_above(Level::dram, row))),
      .change = "Fuse the two into one loop, which makes both faster.",
      .speedup = (first.seconds() + before.seconds()) / after.seconds(),
      .seconds = earlier->seconds + row.loop.seconds};
}

}  // namespace rafter::diagnose
