#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace rafter::profile {

// Where a process that generates code names it, by the convention of Linux's perf.
std::filesystem::path perf_map_of(int process);

// The names that the map gives to those addresses. Of two lines for one address, the later holds.
std::map<uint64_t, std::string> names_in_perf_map(const std::filesystem::path& path,
                                                  const std::set<uint64_t>& addresses);

}  // namespace rafter::profile
