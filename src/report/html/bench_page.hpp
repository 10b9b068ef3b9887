#pragma once

#include "schema/bench.hpp"

namespace rafter::html {

std::string bench_page(const Bench& bench);

}  // namespace rafter::html
