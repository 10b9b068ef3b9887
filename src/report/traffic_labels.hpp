#pragma once

#include <optional>
#include <string>

#include "schema/profile.hpp"

namespace rafter::report {

// Both give a range, such as "1.20-3.40 GB", where the cache model was not warm enough for one figure, and
// "?" where there is none. L1 stands for the core bytes.
std::string bytes_label(const Loop& loop, Level level);
// "-" where no bytes cross.
std::string intensity_label(const Loop& loop, Level level);

bool is_range(const Loop& loop, Level level);
inline constexpr const char* about_ranges =
    "A range means that the bursts were too short to warm that cache.";

// "?" for a figure that is unknown, and "<0.001" for next to nothing.
std::string number_label(const std::optional<double>& value);

// "L1 32 KiB, L2 512 KiB, L3 16 MiB"; empty if the profile does not say.
std::string caches_label(const Profile& profile);

}  // namespace rafter::report
