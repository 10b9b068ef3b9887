#pragma once

#include "report/terminal/table.hpp"
#include "schema/profile.hpp"

namespace rafter::terminal {

// How good a row's share of its roof is.
Tone tone_of(const Placement& placement);

// Where the time goes, and how near to its roof each loop is. The rows add up to the total.
Table time_table(const Profile& profile);

// What the same loops did, with their callers and callees. It has no rows where nothing was counted.
Table work_table(const Profile& profile);

}  // namespace rafter::terminal
