#pragma once

#include "base/progress.hpp"
#include "ladder/request.hpp"
#include "schema/bench.hpp"

namespace rafter::ladder {

// Climbs the ladders that are asked for, and leaves OpenMP's threads pinned. Throws UserError.
Bench run_bench(const Request& request, Progress& progress);

}  // namespace rafter::ladder
