#pragma once

#include <string>
#include <vector>

#include "report/terminal/style.hpp"
#include "schema/profile.hpp"

namespace rafter::terminal {

// Its work, declared beside counted, and what is wrong with its roof.
std::vector<std::string> region_remarks(const Region& region);

// What the profile is limited to, and its longest regions. Empty if it has neither.
std::string region_section(const Profile& profile, const Style& style);

}  // namespace rafter::terminal
