#pragma once

#include <string>

#include "report/chart.hpp"
#include "report/terminal/style.hpp"

namespace rafter::terminal {

// Log-log, with each point shown by its row's number. Empty for a chart without roofs.
std::string roofline_plot(const report::Chart& chart, const Style& style);

}  // namespace rafter::terminal
