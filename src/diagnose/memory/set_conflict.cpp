// Lines that evict each other from a few sets while the rest of the cache is idle.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"

namespace rafter::diagnose {

std::optional<Advice> set_conflict(const Subject& row) {
  // Only the bits within a page are known to choose a set. They alone decide in L1.
  constexpr int64_t crowding_stride = 1024, page_bytes = 4096;
  const auto has_crowding_stride = [](const Stream& stream) {
    return stream.stride_bytes.value_or(0) != 0 && *stream.stride_bytes % crowding_stride == 0;
  };
  // A line of two vectors that is fetched for each of them has conflicts in just half of its misses.
  const Streams crowded = streams_where(row.loop, [&](const Stream& stream) {
    return stream.reuse && (stream.reuse->level == Level::l2 || has_crowding_stride(stream)) &&
           stream.conflict_share > 0.4 * fetches_per_access(stream, Level::l2, row);
  });
  double conflicts = 0;
  for (const Stream* stream : crowded)
    conflicts += stream->conflict_share * static_cast<double>(stream->accesses);
  if (crowded.empty() || conflicts * line_bytes(row) <
                             0.3 * static_cast<double>(row.loop.traffic->levels.begin()->second.read_bytes))
    return std::nullopt;

  const Stream& main = *crowded.front();
  const Limits after = limits_for_bytes(row, crowded, [&](const Stream& stream, Level level) {
    const auto bytes = static_cast<double>(stream.traffic.bytes(level));
    // A level that is too small for the lines loses them all the same.
    if (level > stream.reuse->level ||
        static_cast<double>(stream.reuse->distance_bytes) > bytes_above(level, row))
      return bytes;
    return bytes * std::max(1 - stream.conflict_share / fetches_per_access(stream, level, row), 0.0);
  });
  const std::string cause = has_crowding_stride(main)
                                ? fmt::format("steps by {}", format_size(std::abs(*main.stride_bytes)))
                                : fmt::format("walks {} arrays that lie a multiple of {} apart",
                                              crowded.size(), format_size(page_bytes));
  return Advice{
      .evidence = fmt::format("{} {}, so its lines crowd into a few sets of {}: {} of those accesses miss, "
                              "though the data would fit.",
                              where(row.loop, main.line), cause, name_of(level_above(main.reuse->level, row)),
                              format_share(main.conflict_share)),
      .change = fmt::format("Pad each {} by {:.0f} bytes.", has_crowding_stride(main) ? "row" : "array",
                            line_bytes(row)),
      .speedup = speedup_to_streaming(row, after)};
}

}  // namespace rafter::diagnose
