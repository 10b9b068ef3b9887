// Threads that write to different bytes of one line, which then travels between their cores.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"

namespace rafter::diagnose {

std::optional<Advice> false_sharing(const Subject& row) {
  const Streams shared =
      streams_where(row.loop, [](const Stream& stream) { return stream.falsely_shared_share > 0.3; });
  const Limits limits = limits_of(row);
  // Threads that share a core, or pass each other seldom, lose nothing by it.
  if (shared.empty() || row.loop.concurrency() < 1.5 || limits.seconds() > 0.6 * row.loop.seconds)
    return std::nullopt;
  const Stream& main = *shared.front();
  const double stores = main.falsely_shared_share * static_cast<double>(main.accesses);
  constexpr double longest_transfer_seconds = 200e-9;
  if (stores * longest_transfer_seconds < row.loop.thread_seconds / 2) return std::nullopt;
  return Advice{
      .evidence = fmt::format("{} stores {} times to cache lines whose other bytes another thread stores to.",
                              where(row.loop, main.line), format_count(stores)),
      .change =
          fmt::format("Let each thread work in a variable of its own, or keep their data {:.0f} bytes apart.",
                      2 * line_bytes(row)),
      .speedup = speedup_to_streaming(row, limits)};
}

}  // namespace rafter::diagnose
