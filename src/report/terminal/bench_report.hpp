#pragma once

#include "report/terminal/style.hpp"
#include "schema/bench.hpp"

namespace rafter::terminal {

std::string bench_report(const Bench& bench, const Style& style);

}  // namespace rafter::terminal
