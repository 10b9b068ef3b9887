#pragma once

#include <optional>
#include <vector>

#include "report/svg/drawing.hpp"

namespace rafter::svg {

// Finds room for labels inside a frame. A label never covers another or a point, and avoids lines if it can.
class LabelLayout {
 public:
  explicit LabelLayout(const Box& frame) : frame_(frame) {}

  void add_line(Position from, Position to);
  void add_obstacle(const Box& box) { taken_.push_back(box); }

  // A level label around a point of this radius, as near as it fits.
  std::optional<Box> place_near(Position point, double radius, double width, double height);
  // A label that runs along a rising line, above or below it. Returns the middle of its left edge.
  std::optional<Position> place_along(Position from, Position to, double width, double height);

 private:
  // Boxes that together cover one label. Empty where it may not stand; otherwise how much line it hides.
  std::optional<double> cost_of(const std::vector<Box>& boxes) const;

  Box frame_;
  std::vector<Box> taken_;
  std::vector<Position> line_marks_;
};

// Moves ascending heights as little as it takes to keep them `gap` apart.
std::vector<double> spread_out(const std::vector<double>& heights, double gap);

}  // namespace rafter::svg
