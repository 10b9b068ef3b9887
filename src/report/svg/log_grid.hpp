#pragma once

#include "report/chart.hpp"
#include "report/svg/drawing.hpp"

namespace rafter::svg {

struct TitledAxis {
  report::Axis axis;
  std::string title;
  bool counts_bytes = false;  // its lines are at powers of two
};

// The lines, the frame, and the labels to its left and below it.
void draw_log_grid(Drawing& drawing, const Box& frame, const TitledAxis& across, const TitledAxis& up);

}  // namespace rafter::svg
