#pragma once

#include <optional>
#include <string>

#include "compare/gate.hpp"
#include "report/terminal/style.hpp"

namespace rafter::terminal {

std::string comparison_report(const compare::Comparison& comparison, const std::optional<compare::Gate>& gate,
                              const Style& style);

}  // namespace rafter::terminal
