// A loop that fetches a whole line for each element.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "diagnose/memory/streams.hpp"
#include "diagnose/rules.hpp"
#include "diagnose/wording.hpp"
#include "schema/names.hpp"

namespace rafter::diagnose {

std::optional<Advice> strided_access(const Subject& row) {
  const Streams strided =
      streams_where(row.loop, [&](const Stream& stream) { return is_strided(stream, row); });
  if (strided.empty() || is_transposing(*strided.front(), row)) return std::nullopt;
  const Stream& main = *strided.front();
  const auto stride = static_cast<uint64_t>(std::abs(*main.stride_bytes));

  // Fields of one record come from the line that the first of them fetched.
  double used = 0, fetched = 0;
  for (const Stream* stream : streams_where(row.loop, [&](const Stream& other) {
         return other.loop_address == main.loop_address && other.stride_bytes == main.stride_bytes;
       })) {
    if (stream->loads || is_strided(*stream, row)) used += used_bytes(*stream);
    fetched += fetches_per_access(*stream, Level::l2, row) * static_cast<double>(stream->accesses);
  }
  const double used_per_line = used / fetched;
  if (2 * used_per_line > line_bytes(row)) return std::nullopt;

  constexpr uint64_t largest_record_bytes = 512;
  const bool walks_columns = stride > largest_record_bytes;
  // The fields that are used may fit a cache that the whole records did not.
  const double packed_bytes =
      walks_columns ? INFINITY : span_bytes(main) * used_per_line / static_cast<double>(stride);
  Limits after =
      limits_for_bytes(row, with_their_stores(row, strided), [&](const Stream& stream, Level level) {
        if (main.reuse && main.reuse->is_own && packed_bytes < bytes_above(level, row)) return 0.0;
        return static_cast<double>(stream.traffic.bytes(Level::l2)) * used_per_line / line_bytes(row);
      });
  // Where each column has a result of its own, a row's elements are independent, and go into vectors.
  const double columns =
      static_cast<double>(main.accesses) / static_cast<double>(std::max<uint64_t>(main.run_accesses, 1));
  if (static_cast<double>(row.work().store_bytes) >= 2 * columns && (walks_columns || main.stores)) {
    after.chain_seconds = 0;
    after.scale_instructions(std::min(main.access_bytes / 16.0, 1.0));
  }
  return Advice{
      .evidence = fmt::format("{} steps through memory by {}, and uses {:.0f} of the {:.0f} bytes of each "
                              "line that it fetches from {}.",
                              where(row.loop, main.line), format_size(stride), used_per_line, line_bytes(row),
                              name_of(source_of(strided))),
      .change =
          walks_columns
              ? fmt::format(
                    "Swap the loops, so that the innermost runs along the {} index, or transpose the array.",
                    is_fortran(row.loop) ? "first" : "last")
              : "Keep the fields that it needs in arrays of their own.",
      .speedup = speedup_to_streaming(row, after)};
}

}  // namespace rafter::diagnose
