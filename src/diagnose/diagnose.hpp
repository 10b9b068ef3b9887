#pragma once

#include "schema/profile.hpp"

namespace rafter::diagnose {

// Gives each loop of a placed profile its findings, the largest gain first.
void add_findings(Profile& profile);

// Places the loops under the roofs of `profile.machine`, then does the same.
void place_and_diagnose(Profile& profile);

}  // namespace rafter::diagnose
