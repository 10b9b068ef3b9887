#pragma once

#include <string>

#include "compare/machine_comparison.hpp"
#include "report/terminal/table.hpp"

namespace rafter::terminal {

Table contest_table(const compare::MachineComparison& comparison, const Style& style);
// The two roofs over each other, from below a triad's intensity to a blocked matrix product's.
Table attainable_table(const compare::RoofContest& contest);

std::string machine_comparison_report(const compare::MachineComparison& comparison, const Style& style);

}  // namespace rafter::terminal
