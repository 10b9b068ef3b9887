#pragma once

#include "schema/bench.hpp"

namespace rafter::kernels {

// Which way to multiply, from the times of the SpMV ladder.
std::optional<std::string> advise_format(const Ladder& ladder);

}  // namespace rafter::kernels
