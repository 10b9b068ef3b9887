#pragma once

#include <filesystem>

#include "ranks/folder.hpp"
#include "ranks/launcher.hpp"

namespace rafter::ranks {

// Finds or makes the folder of the rank's job, STEM.ranks-HASH, and leaves the rank's presence in it. Where
// that folder is left from an earlier run, the ranks move on to STEM.ranks-HASH.2, and so on.
Folder join_folder(const std::filesystem::path& stem, const Rank& rank);

}  // namespace rafter::ranks
