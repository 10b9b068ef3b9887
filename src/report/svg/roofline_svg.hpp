#pragma once

#include <string>

#include "schema/profile.hpp"

namespace rafter::svg {

// Whole SVG documents that refer to nothing outside themselves.
std::string roofline_svg(const Machine& machine);
std::string roofline_svg(const Profile& profile);

}  // namespace rafter::svg
