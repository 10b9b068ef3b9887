#pragma once

#include <string>

#include "report/terminal/style.hpp"
#include "schema/profile.hpp"

namespace rafter::terminal {

// Each row's bytes and intensity at every level beyond L1, or the reason that there are none.
std::string traffic_table(const Profile& profile, const Style& style);

}  // namespace rafter::terminal
