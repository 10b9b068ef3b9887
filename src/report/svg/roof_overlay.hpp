#pragma once

#include <string_view>

#include "compare/machine_comparison.hpp"
#include "report/svg/drawing.hpp"

namespace rafter::svg {

inline constexpr std::string_view old_machine_colour = "#d55e00";
inline constexpr std::string_view new_machine_colour = "#0072b2";

// Both machines' rooflines of the first precision, in a frame as for draw_chart.
void draw_roof_overlay(Drawing& drawing, const compare::MachineComparison& comparison, const Box& frame);

}  // namespace rafter::svg
