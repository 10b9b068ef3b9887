#pragma once

#include <string>

#include "compare/machine_comparison.hpp"
#include "report/terminal/style.hpp"

namespace rafter::terminal {

std::string machine_comparison_report(const compare::MachineComparison& comparison, const Style& style);

}  // namespace rafter::terminal
