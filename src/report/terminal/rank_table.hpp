#pragma once

#include "report/terminal/table.hpp"
#include "schema/profile.hpp"

namespace rafter::terminal {

// Each row's least, mean and greatest time over the ranks. It has no rows unless several were profiled.
Table rank_table(const Profile& profile);

}  // namespace rafter::terminal
