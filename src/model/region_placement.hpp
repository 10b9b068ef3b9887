#pragma once

#include "schema/profile.hpp"

namespace rafter::model {

// Places each region as a loop with its work and time would be, or gives the reason why it has no roof.
void place_regions(Profile& profile);

}  // namespace rafter::model
