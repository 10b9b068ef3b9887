#pragma once

#include <array>
#include <string>
#include <vector>

#include "compare/machine_comparison.hpp"

namespace rafter::report {

// "AMD EPYC 7R13 (2 threads at 3.5 GHz, ...)".
std::string machine_label(const Machine& machine);

inline constexpr std::array contest_headings{"Roofline", "GB/s", "GFLOP/s", "Ridge, FLOP/B", "Which wins"};
std::array<std::string, 5> contest_cells(const compare::RoofContest& contest, std::string_view arrow);

// Where each machine wins, for data from the outermost level that both have.
std::string machine_verdict(const compare::MachineComparison& comparison);

// Where the roofs come from, and what qualifies them.
std::vector<std::string> machine_notes(const compare::MachineComparison& comparison);

}  // namespace rafter::report
