#pragma once

#include <string>

#include "report/terminal/style.hpp"
#include "schema/profile.hpp"

namespace rafter::terminal {

// The tables, the roofline, the notes and, last of all, the verdict.
std::string profile_report(const Profile& profile, const Style& style);

}  // namespace rafter::terminal
