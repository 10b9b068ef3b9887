#pragma once

#include <string>

#include "schema/profile.hpp"

namespace rafter::report {

// One sentence on where the time goes, what limits the code there, and which finding saves the most.
// Every profile has one.
std::string verdict(const Profile& profile);

// The loop that the verdict speaks of, if any.
const Loop* verdict_subject(const Profile& profile);

// What limits a row, or why that is unknown, to follow its name: "runs at 96% of the DRAM roof, so ...".
std::string diagnosis(const Loop& loop, const Profile& profile);

}  // namespace rafter::report
