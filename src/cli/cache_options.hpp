#pragma once

#include <string>

#include "profile/profiler.hpp"

namespace rafter::cli {

// "32KiB:8,1MiB:16,24MiB": the size of each level from L1 on, and its ways. Throws UserError.
std::vector<CacheGeometry> parse_caches(const std::string& text);

// Settles which caches a run simulates: the machine's, unless the user chose others or none. `ranks` share
// it.
void choose_caches(profile::RunOptions& options, const Machine& machine, int ranks = 1);

}  // namespace rafter::cli
