#pragma once

#include "report/html/markup.hpp"
#include "schema/profile.hpp"

namespace rafter::html {

// The core and each level, with the bytes that pass between them. Without traffic: the core bytes, and why.
Markup traffic_diagram(const Loop& loop, const Profile& profile);

// The loop's main streams of accesses. Empty if it has none.
Markup stream_table(const Loop& loop);

}  // namespace rafter::html
