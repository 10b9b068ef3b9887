#pragma once

#include "report/ladder_chart.hpp"
#include "report/terminal/style.hpp"

namespace rafter::terminal {

std::string pattern_picture(const MatrixSummary& matrix, const Style& style);

// Each point is shown by its rung's number.
std::string sweep_plot(const Ladder& ladder, const Bench& bench, const Style& style);

}  // namespace rafter::terminal
