#include "report/svg/label_layout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rafter::svg {
namespace {

constexpr double mark_spacing = 3;

Box square_at(Position centre, double half_side) {
  return {centre.x - half_side, centre.y - half_side, centre.x + half_side, centre.y + half_side};
}

}  // namespace

void LabelLayout::add_line(Position from, Position to) {
  const int steps = 1 + static_cast<int>(std::hypot(to.x - from.x, to.y - from.y) / mark_spacing);
  for (int step = 0; step <= steps; ++step) {
    const double along = static_cast<double>(step) / steps;
    line_marks_.push_back({std::lerp(from.x, to.x, along), std::lerp(from.y, to.y, along)});
  }
}

std::optional<double> LabelLayout::cost_of(const std::vector<Box>& boxes) const {
  Box bounds = boxes.front();
  for (const Box& box : boxes) {
    const auto overlaps = [&](const Box& other) { return box.overlaps(other); };
    if (!frame_.contains(box) || std::ranges::any_of(taken_, overlaps)) return std::nullopt;
    bounds = {std::min(bounds.left, box.left), std::min(bounds.top, box.top),
              std::max(bounds.right, box.right), std::max(bounds.bottom, box.bottom)};
  }
  const auto is_hidden = [&](Position mark) {
    const auto hides = [&](const Box& box) { return box.contains(square_at(mark, 0)); };
    return hides(bounds) && std::ranges::any_of(boxes, hides);
  };
  return mark_spacing * static_cast<double>(std::ranges::count_if(line_marks_, is_hidden));
}

std::optional<Box> LabelLayout::place_near(Position point, double radius, double width, double height) {
  constexpr int directions = 24;
  std::optional<Box> best;
  double least_cost = INFINITY;
  for (int distance = 4; distance < 200 && distance < least_cost; distance += 8) {
    for (int direction = 0; direction < directions; ++direction) {
      const double angle = 2 * std::numbers::pi * direction / directions;
      const double cosine = std::cos(angle);
      const double sine = std::sin(angle);
      // The box touches the circle of this distance with the side or corner that faces the point.
      const double left =
          point.x + (radius + distance) * cosine - width * (1 - std::clamp(3 * cosine, -1.0, 1.0)) / 2;
      const double top =
          point.y + (radius + distance) * sine - height * (1 - std::clamp(1.5 * sine, -1.0, 1.0)) / 2;
      const Box box{left, top, left + width, top + height};
      double cost = distance + cost_of({box}).value_or(INFINITY) + (1 - cosine);
      // The way from the point to its label should cross no other label.
      for (int along = 4; along < distance; along += 2) {
        const Box spot =
            square_at({point.x + (radius + along) * cosine, point.y + (radius + along) * sine}, 1);
        cost += 10 * static_cast<double>(std::ranges::count_if(
                         taken_, [&](const Box& other) { return other.overlaps(spot); }));
      }
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = box;
    }
  }
  if (best) taken_.push_back(*best);
  return best;
}

std::optional<Position> LabelLayout::place_along(Position from, Position to, double width, double height) {
  const double length = std::hypot(to.x - from.x, to.y - from.y);
  const Position unit{(to.x - from.x) / length, (to.y - from.y) / length};
  std::optional<Position> best;
  std::vector<Box> best_boxes;
  double least_cost = INFINITY;
  for (int start = 0; start + width < length; start += 6) {
    for (const double lift : {0.75 * height, -0.75 * height}) {
      const auto at = [&](double along) {
        return Position{from.x + along * unit.x + lift * unit.y, from.y + along * unit.y - lift * unit.x};
      };
      std::vector<Box> boxes;
      for (int along = 0; along < width; along += 4)
        boxes.push_back(square_at(at(start + along), 0.45 * height));
      // The top end is preferred: few points lie there.
      const double cost = cost_of(boxes).value_or(INFINITY) + (lift < 0 ? 15 : 0) + (length - start) / 50;
      if (cost >= least_cost) continue;
      least_cost = cost;
      best = at(start);
      best_boxes = boxes;
    }
  }
  taken_.insert(taken_.end(), best_boxes.begin(), best_boxes.end());
  return best;
}

std::vector<double> spread_out(const std::vector<double>& heights, double gap) {
  // Labels that would touch form a group, which is centred on its members' heights.
  struct Group {
    double sum;
    int count;
    double top(double step) const { return sum / count - step * (count - 1) / 2; }
  };
  std::vector<Group> groups;
  for (const double height : heights) {
    Group group{height, 1};
    while (!groups.empty() && groups.back().top(gap) + gap * groups.back().count > group.top(gap)) {
      group = {group.sum + groups.back().sum, group.count + groups.back().count};
      groups.pop_back();
    }
    groups.push_back(group);
  }
  std::vector<double> spread;
  for (const Group& group : groups) {
    for (int i = 0; i < group.count; ++i) spread.push_back(group.top(gap) + gap * i);
  }
  return spread;
}

}  // namespace rafter::svg
