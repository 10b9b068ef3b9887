#pragma once

#include <string_view>

#include "report/chart.hpp"
#include "report/svg/drawing.hpp"

namespace rafter::svg {

// Axes' labels lie to the left of the frame and below it; the flats' labels take about 250 pixels to its
// right.
void draw_chart(Drawing& drawing, const report::Chart& chart, const Box& frame);

// That of the roof that the loop is nearest to.
std::string_view colour_of(const Loop& loop);

}  // namespace rafter::svg
