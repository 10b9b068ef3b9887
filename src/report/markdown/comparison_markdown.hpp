#pragma once

#include <optional>
#include <string>

#include "compare/gate.hpp"
#include "compare/machine_comparison.hpp"

namespace rafter::markdown {

// GitHub's and GitLab's Markdown, short enough for a comment on a pull request.
std::string comparison_markdown(const compare::Comparison& comparison,
                                const std::optional<compare::Gate>& gate);
std::string comparison_markdown(const compare::MachineComparison& comparison);

}  // namespace rafter::markdown
