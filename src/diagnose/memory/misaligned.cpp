// Vector accesses that straddle two lines, in a loop that L1 or L2 limits.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> misaligned(const Subject& row) {
  const InnerLoop* inner = row.main_inner_loop();
  const Streams vectors = streams_where(row.loop, [&](const Stream& stream) {
    return inner && stream.loop_address == inner->address && is_contiguous(stream) &&
           stream.access_bytes >= 32;
  });
  if (vectors.empty() || row.loop.placement->memory_bound.value_or(Level::dram) > Level::l2)
    return std::nullopt;
  const uint64_t fewest_accesses = std::ranges::min(vectors, {}, &Stream::accesses)->accesses;
  double accesses = 0, split_loads = 0, split_stores = 0;
  const Stream* worst = nullptr;
  for (const Stream* stream : vectors) {
    accesses += static_cast<double>(stream->accesses);
    // A stream with more accesses takes an element's neighbours too, and those cannot all be aligned.
    if (2 * stream->accesses > 3 * fewest_accesses ||
        stream->split_share < 0.7 * stream->access_bytes / line_bytes(row))
      continue;
    (stream->stores ? split_stores : split_loads) +=
        stream->split_share * static_cast<double>(stream->accesses);
    if (!worst) worst = stream;
  }
  if (!worst) return std::nullopt;

  // A split load takes a load port twice. A split store holds the one way into L1 for two more cycles.
  // Some cores pay less, and then the row has less time to lose.
  const Limits after = limits_of(row);
  Limits before = after;
  before.level_seconds[Level::l1] += row.seconds_of_cycles(split_loads / 2 + 2 * split_stores);
  return Advice{
      .evidence = fmt::format("{} splits {} of its {}-byte accesses between two cache lines.",
                              where(row.loop, worst->line),
                              format_share((split_loads + split_stores) / accesses), worst->access_bytes),
      .change = fmt::format(
          "Start its arrays, and each of their rows, at a multiple of {:.0f} bytes, as aligned_alloc can.",
          line_bytes(row)),
      .speedup = std::min(speedup_between(row, before, after), speedup_to(row, after))};
}

}  // namespace rafter::diagnose
