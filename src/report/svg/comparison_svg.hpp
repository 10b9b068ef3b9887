#pragma once

#include <optional>
#include <string>

#include "compare/gate.hpp"
#include "compare/machine_comparison.hpp"

namespace rafter::svg {

// The new profile's roofline, with an arrow to each loop from where it was.
std::string comparison_svg(const compare::Comparison& comparison, const std::optional<compare::Gate>& gate);

// The two machines' roofs over each other.
std::string comparison_svg(const compare::MachineComparison& comparison);

}  // namespace rafter::svg
