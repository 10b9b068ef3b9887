#pragma once

#include <string>

#include "report/terminal/style.hpp"
#include "schema/machine.hpp"

namespace rafter::terminal {

// From the details to the roofs and their plot, which stay on the screen.
std::string machine_report(const Machine& machine, const Style& style);

}  // namespace rafter::terminal
