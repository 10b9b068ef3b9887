#pragma once

#include <functional>
#include <vector>

#include "diagnose/time_model.hpp"

namespace rafter::diagnose {

using Streams = std::vector<const Stream*>;

Streams streams_where(const Loop& loop, const std::function<bool(const Stream&)>& is_wanted);

// It takes one element after the other.
bool is_contiguous(const Stream& stream);
// It takes a new line for each access, and misses L1 for most.
bool is_strided(const Stream& stream, const Subject& row);
// A strided one whose loop also walks along another array of like size, so that swapping loops only moves the
// fault.
bool is_transposing(const Stream& stream, const Subject& row);

double used_bytes(const Stream& stream);
double span_bytes(const Stream& stream);
double line_bytes(const Subject& row);
// Of the lines that it fetches from that level or beyond.
double fetches_per_access(const Stream& stream, Level level, const Subject& row);
// The outermost level from which the streams fetch a good part of their lines.
Level source_of(const Streams& streams);
// The simulated size of the cache just above a level, for one of the row's threads.
double bytes_above(Level level, const Subject& row);
Level level_above(Level level, const Subject& row);

// The row's limits, were each of the streams to move only `bytes_after` at a level.
Limits limits_for_bytes(const Subject& row, const Streams& streams,
                        const std::function<double(const Stream&, Level)>& bytes_after);
// The same, were they to use all of each line that they fetch.
Limits limits_when_contiguous(const Subject& row, const Streams& streams);
// These, and the streams that store to the lines which these have just fetched.
Streams with_their_stores(const Subject& row, const Streams& streams);
// For a change that cuts the traffic of a row that streams already, and so gets the same share of the roofs.
double speedup_for_traffic(const Subject& row, const Limits& before, const Limits& after);
// The roofs are the best of many rounds, on huge pages. Tuned code on ordinary pages gets about this much.
inline constexpr double streaming_efficiency = 0.8;
// For a change that leaves the row streaming through its arrays. `efficiency` is the share of the roofs that
// it gets.
double speedup_to_streaming(const Subject& row, Limits after, double efficiency = streaming_efficiency);

}  // namespace rafter::diagnose
