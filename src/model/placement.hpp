#pragma once

#include "schema/profile.hpp"

namespace rafter::model {

// Gives each loop and region its placement under the roofs of `profile.machine`, or the reason why it has
// none.
void place_loops(Profile& profile);

}  // namespace rafter::model
