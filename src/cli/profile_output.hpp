#pragma once

#include "cli/outputs.hpp"
#include "schema/profile.hpp"

namespace rafter::cli {

// Both take a profile whose loops have been placed, by diagnose::place_and_diagnose.

// Writes the report to standard output and saves the files that were asked for.
void show_profile(const Profile& profile, const Outputs& outputs);
// Only saves the files.
void save_profile(const Profile& profile, const Outputs& outputs);

}  // namespace rafter::cli
