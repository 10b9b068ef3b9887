#include "report/svg/comparison_svg.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "report/comparison_text.hpp"
#include "report/labels.hpp"
#include "report/machine_comparison_text.hpp"
#include "report/svg/chart_drawing.hpp"
#include "report/svg/page.hpp"
#include "report/svg/roof_overlay.hpp"
#include "schema/names.hpp"

namespace rafter::svg {
namespace {

report::Chart chart_of_moves(const compare::Comparison& comparison, const std::vector<size_t>& shown) {
  std::vector<report::Point> before, after;
  for (const size_t index : shown) {
    const compare::LoopPair& pair = comparison.loops[index];
    const int row = static_cast<int>(index) + 1;
    if (const auto point = pair.before ? report::point_of(*pair.before, row) : std::nullopt)
      before.push_back(*point);
    if (const auto point = pair.after ? report::point_of(*pair.after, row) : std::nullopt)
      after.push_back(*point);
  }
  const size_t earlier = before.size();
  before.insert(before.end(), after.begin(), after.end());
  // Rings for the other levels would hide the arrows.
  for (report::Point& point : before) point.levels.clear();
  report::Chart chart = report::chart_of(comparison.after->machine, before);
  chart.earlier_points.assign(chart.points.begin(), chart.points.begin() + earlier);
  chart.points.erase(chart.points.begin(), chart.points.begin() + earlier);
  return chart;
}

void add_loop_key(Page& page, const compare::Comparison& comparison, const std::vector<size_t>& shown) {
  constexpr std::array<KeyColumn, 7> columns{{{60, "end"},
                                              {72, "start"},
                                              {270, "start"},
                                              {570, "end"},
                                              {640, "end"},
                                              {760, "end"},
                                              {page_width - margin, "end"}}};
  page.key_head(columns, {"#", "Function", "Source", "Wall time", "Speed-up", "GFLOP/s", "Share of roof"});
  const auto add = [&](const std::string& number, const std::string& source, const compare::LoopPair& pair) {
    const auto [seconds, gflops, roof] = report::timing_labels(pair, "→");
    page.key_row(columns,
                 {number, report::function_label(pair.latest().place.function, 26), source, seconds,
                  report::speedup_label(pair), gflops, roof},
                 {.bold = number.empty()});
  };
  for (const size_t index : shown) {
    const compare::LoopPair& pair = comparison.loops[index];
    add(std::to_string(index + 1), elide(printable(report::source_label(pair.latest())), 22), pair);
    page.key_dot(colour_of(pair.latest()));
  }
  add("", "", comparison.total());
  page.skip(12);
}

}  // namespace

std::string comparison_svg(const compare::Comparison& comparison, const std::optional<compare::Gate>& gate) {
  const std::vector<size_t> shown = report::shown_loops(comparison, gate);
  const report::Chart chart = chart_of_moves(comparison, shown);
  Page page("What changed in " + report::command_label(*comparison.after));
  page.paragraph("Old: " + report::run_label(*comparison.before), {.colour = colour::muted});
  page.paragraph("New: " + report::run_label(*comparison.after), {.colour = colour::muted});
  page.paragraph(report::comparison_verdict(comparison), {.size = 13});
  if (gate) {
    page.paragraph(report::gate_verdict(*gate, comparison), {.size = 13, .bold = true});
    for (const auto& [outcome, sentence] : report::gate_findings(*gate, comparison))
      page.paragraph(fmt::format("{}: {}", capitalised(std::string(name_of(outcome))), sentence), {});
  }
  page.chart(chart);
  add_loop_key(page, comparison, shown);
  if (chart.has_roofs()) {
    page.paragraph(
        fmt::format(
            "An arrow leads from where a loop was, the ring, to where it is. Each lies at the intensity of "
            "the level that limits it most, and has the colour of the roof that binds it. The roofs are the "
            "new run's, on {}. Rows without a rate or with next to no FLOPs have no point.",
            report::threads_label(chart)),
        small_print);
  }
  for (const std::string& note : comparison.notes) page.paragraph(note, small_print);
  return page.document();
}

std::string comparison_svg(const compare::MachineComparison& comparison) {
  Page page(fmt::format("{} and {}", comparison.before->name, comparison.after->name));
  page.paragraph("Old: " + report::machine_label(*comparison.before), {.colour = old_machine_colour});
  page.paragraph("New: " + report::machine_label(*comparison.after), {.colour = new_machine_colour});
  page.paragraph(report::machine_verdict(comparison), {.size = 13});
  page.picture([&](Drawing& drawing, const Box& frame) { draw_roof_overlay(drawing, comparison, frame); });
  constexpr std::array<KeyColumn, 5> columns{
      {{margin, "start"}, {270, "end"}, {410, "end"}, {550, "end"}, {590, "start"}}};
  page.key_head(columns, {report::contest_headings.begin(), report::contest_headings.end()});
  for (const compare::RoofContest& contest : comparison.contests) {
    const auto cells = report::contest_cells(contest, "→");
    page.key_row(columns, {cells.begin(), cells.end()});
  }
  page.skip(12);
  for (const std::string& note : report::machine_notes(comparison)) page.paragraph(note, small_print);
  return page.document();
}

}  // namespace rafter::svg
