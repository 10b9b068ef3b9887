#pragma once

#include "profile/rows/row_traffic.hpp"

namespace rafter::profile {

// Joins a row's sites that move through an array together. Gives the main streams, the largest first.
std::vector<Stream> find_streams(const SiteTallies& tallies, double scale, const TrafficLog& log,
                                 RowMap& rows);

}  // namespace rafter::profile
