// A loop that waits for one line after another, since nothing can tell which comes next.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"

namespace rafter::diagnose {

std::optional<Advice> latency_bound(const Subject& row) {
  const Streams scattered = streams_where(row.loop, [&](const Stream& stream) {
    return !stream.stride_bytes && !stream.is_non_temporal &&
           fetches_per_access(stream, Level::l3, row) > 0.3;
  });
  if (scattered.empty()) return std::nullopt;
  const Level source = source_of(scattered);
  const auto level = std::ranges::find(row.machine.levels, source, &MemoryLevel::level);
  if (level == row.machine.levels.end() || !level->latency_ns) return std::nullopt;
  double fetches = 0;
  for (const Stream* stream : scattered)
    fetches += fetches_per_access(*stream, source, row) * static_cast<double>(stream->accesses);
  const double nanoseconds = row.loop.thread_seconds * giga / fetches,
               under_way = *level->latency_ns / nanoseconds;
  // With less than that, the loop's time goes to something else.
  if (under_way < 0.4 || row.loop.placement->standing == Standing::at_roof) return std::nullopt;

  const InnerLoop* inner = row.main_inner_loop();
  const bool chases = inner && inner->chased_loads > 0;
  // A list's nodes keep their size. It is unknown, and taken to be half a line.
  Limits after = chases ? limits_for_bytes(row, scattered,
                                           [](const Stream& stream, Level at) {
                                             return static_cast<double>(stream.traffic.bytes(at)) / 2;
                                           })
                        : limits_when_contiguous(row, scattered);
  if (chases)
    after.chain_seconds = std::max(
        after.chain_seconds,
        row.seconds_of_cycles(row.iterations_of(*inner) * chain_cycles({.loads = inner->chased_loads}, row)));
  return Advice{
      .evidence = fmt::format(
          "{} {} over {}, and waits {} ns for each of {} lines from {}, whose latency is {} ns.",
          where(row.loop, scattered.front()->line), chases ? "follows pointers" : "jumps about",
          format_size(static_cast<uint64_t>(span_bytes(*scattered.front()))), format_number(nanoseconds),
          format_count(fetches), name_of(source), format_number(*level->latency_ns)),
      .change =
          chases ? "Lay the nodes out in the order in which they are visited."
                 : "Sort the indices, or renumber the data, so that consecutive accesses lie side by side.",
      .speedup = speedup_to_streaming(row, after)};
}

}  // namespace rafter::diagnose
