#pragma once

#include <string>

#include "schema/profile.hpp"

namespace rafter::html {

// Whole HTML documents that refer to nothing outside themselves.
std::string report_page(const Machine& machine);
std::string report_page(const Profile& profile);

}  // namespace rafter::html
