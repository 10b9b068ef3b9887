#pragma once

#include "ranks/folder.hpp"

namespace rafter::ranks {

// The job's profile, with the machine of the lowest rank's node and not yet placed. A rank of the listing
// whose part is missing or damaged has vanished. Throws UserError if no part can be read.
Profile merge_folder(const Folder& folder, const Folder::Listing& listing);

// How many parts it reads at a time.
int reading_threads();

}  // namespace rafter::ranks
