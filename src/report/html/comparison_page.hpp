#pragma once

#include <optional>
#include <string>

#include "compare/gate.hpp"
#include "compare/machine_comparison.hpp"

namespace rafter::html {

// The new profile's roofline with an arrow to each row from where it was, and a table of the changes.
std::string comparison_page(const compare::Comparison& comparison, const std::optional<compare::Gate>& gate);

// The two machines' roofs over each other.
std::string comparison_page(const compare::MachineComparison& comparison);

}  // namespace rafter::html
