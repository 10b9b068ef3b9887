#pragma once

#include <optional>
#include <string>

#include "compare/gate.hpp"
#include "report/terminal/table.hpp"

namespace rafter::terminal {

Cell speedup_cell(const compare::LoopPair& pair);
// For a report::change_label.
Tone change_tone(const std::string& label);

std::string comparison_report(const compare::Comparison& comparison, const std::optional<compare::Gate>& gate,
                              const Style& style);

}  // namespace rafter::terminal
