#include "report/svg/roof_overlay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/svg/chart_drawing.hpp"
#include "report/svg/label_layout.hpp"
#include "schema/names.hpp"

namespace rafter::svg {
namespace {

class RoofOverlay {
 public:
  RoofOverlay(Drawing& drawing, const compare::MachineComparison& comparison, const Box& frame)
      : drawing_(drawing),
        comparison_(comparison),
        main_(comparison.contests.front()),
        frame_(frame),
        layout_(frame) {
    for (const compare::RoofContest& contest : comparison.contests) {
      if (contest.precision != main_.precision) continue;
      lines_.push_back({contest.level, contest.before, old_machine_colour});
      lines_.push_back({contest.level, contest.after, new_machine_colour});
    }
  }

  void draw() {
    fit_axes();
    draw_chart(drawing_, axes_, frame_);
    for (const Line& line : lines_) {
      const Stroke stroke =
          line.level == main_.level ? Stroke{line.colour, 2.6} : Stroke{line.colour, 1, "5 4"};
      add_line(start_of(line), ridge_of(line), stroke);
      add_line(ridge_of(line), {frame_.right, ridge_of(line).y}, stroke);
    }
    mark_crossing();
    for (const Line& line : lines_) label_slope(line);
    label_peaks();
  }

 private:
  struct Line {
    Level level;
    model::Roofline roofline;
    std::string_view colour;
  };

  void fit_axes() {
    // Bounded, since a description may hold any figure.
    const auto within_reason = [](double value) { return std::clamp(value, 1e-9, 1e12); };
    report::Axis x{1.0 / 32, 8};
    for (const Line& line : lines_) {
      x = {std::min(x.least, within_reason(line.roofline.ridge() / 4)),
           std::max(x.most, within_reason(line.roofline.ridge() * 4))};
    }
    axes_.intensity = x;
    axes_.gflops = {
        within_reason(x.least * std::min(main_.before.gbytes_per_s, main_.after.gbytes_per_s)) / 1.2,
        within_reason(std::max(main_.before.peak_gflops, main_.after.peak_gflops)) * 1.8};
  }

  Position place(double intensity, double gflops) const {
    return {std::lerp(frame_.left, frame_.right, std::clamp(axes_.intensity.position(intensity), 0.0, 1.0)),
            std::lerp(frame_.bottom, frame_.top, std::clamp(axes_.gflops.position(gflops), 0.0, 1.0))};
  }
  Position start_of(const Line& line) const {
    return place(axes_.intensity.least, line.roofline.attainable_gflops(axes_.intensity.least));
  }
  Position ridge_of(const Line& line) const {
    return place(line.roofline.ridge(), line.roofline.peak_gflops);
  }

  void add_line(Position from, Position to, const Stroke& stroke) {
    drawing_.line(from, to, stroke);
    layout_.add_line(from, to);
  }

  void mark_crossing() {
    const auto intensity = main_.crossing.intensity;
    if (!intensity) return;
    const Position at = place(*intensity, main_.before.attainable_gflops(*intensity));
    add_line(at, {at.x, std::max(at.y, frame_.bottom - 48)}, {colour::ink, 1, "1 3"});
    drawing_.circle(at, 5, colour::ink);
    const bool is_new_first = main_.crossing.low_ratio > 1;
    const auto side_font = [](bool is_new, std::string_view anchor) {
      return Font{.colour = is_new ? new_machine_colour : old_machine_colour,
                  .bold = true,
                  .anchor = anchor,
                  .halo = true};
    };
    const double y = frame_.bottom - 12;
    drawing_.text({at.x - 8, y}, is_new_first ? "← new wins" : "← old wins", side_font(is_new_first, "end"));
    drawing_.text({at.x + 8, y}, is_new_first ? "old wins →" : "new wins →",
                  side_font(!is_new_first, "start"));
    drawing_.text({at.x, y - 20}, format_number(*intensity) + " FLOP/B", {.anchor = "middle", .halo = true});
  }

  void label_slope(const Line& line) {
    const Position from = start_of(line), to = ridge_of(line);
    const double radians = std::atan2(to.y - from.y, to.x - from.x);
    const Font font{.colour = line.colour,
                    .bold = line.level == main_.level,
                    .degrees = radians * 180 / std::numbers::pi,
                    .halo = true};
    const std::string label = report::slope_label({line.level, line.roofline.gbytes_per_s});
    constexpr double height = 14, drop = 4;
    if (const auto at = layout_.place_along(from, to, font.width_of(label), height))
      drawing_.text({at->x - drop * std::sin(radians), at->y + drop * std::cos(radians)}, label, font);
  }

  void label_peaks() {
    std::vector<std::pair<Line, const Machine*>> peaks{{lines_[0], comparison_.before},
                                                       {lines_[1], comparison_.after}};
    if (main_.after.peak_gflops > main_.before.peak_gflops) std::swap(peaks[0], peaks[1]);
    const std::vector heights = spread_out({ridge_of(peaks[0].first).y, ridge_of(peaks[1].first).y}, 34);
    for (size_t i = 0; i < peaks.size(); ++i) {
      const auto& [line, machine] = peaks[i];
      drawing_.line({frame_.right, ridge_of(line).y}, {frame_.right + 12, heights[i]}, {line.colour, 0.8});
      drawing_.text({frame_.right + 16, heights[i] - 3}, elide(printable(machine->name), 28),
                    {.colour = line.colour, .bold = true});
      drawing_.text(
          {frame_.right + 16, heights[i] + 11},
          fmt::format("{}: {} GFLOP/s", name_of(main_.precision), format_number(line.roofline.peak_gflops)),
          {.colour = line.colour});
    }
  }

  Drawing& drawing_;
  const compare::MachineComparison& comparison_;
  const compare::RoofContest& main_;
  Box frame_;
  LabelLayout layout_;
  report::Chart axes_{.core_bytes = false};
  std::vector<Line> lines_;  // the main contest's two first
};

}  // namespace

void draw_roof_overlay(Drawing& drawing, const compare::MachineComparison& comparison, const Box& frame) {
  RoofOverlay(drawing, comparison, frame).draw();
}

}  // namespace rafter::svg
