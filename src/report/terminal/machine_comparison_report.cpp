#include "report/terminal/machine_comparison_report.hpp"

#include <fmt/core.h>

#include <cmath>
#include "base/units.hpp"
#include "report/machine_comparison_text.hpp"
#include "report/terminal/table.hpp"
#include "schema/names.hpp"

namespace rafter::terminal {

Table contest_table(const compare::MachineComparison& comparison, const Style& style) {
  std::vector<Column> columns;
  for (const char* heading : report::contest_headings) columns.push_back({heading, Align::left});
  Table table(columns);
  for (const compare::RoofContest& contest : comparison.contests) {
    const auto cells = report::contest_cells(contest, style.unicode ? "→" : "->");
    table.add_row({cells.begin(), cells.end()});
  }
  return table;
}

Table attainable_table(const compare::RoofContest& contest) {
  std::vector<Column> columns{
      {fmt::format("{} {} at FLOP/B", name_of(contest.precision), name_of(contest.level)), Align::left}};
  std::vector<Cell> before{"old, GFLOP/s"}, after{"new, GFLOP/s"}, ratios{"new / old"};
  for (int power = -4; power <= 5; ++power) {
    const double intensity = std::ldexp(1, power);
    columns.push_back({power < 0 ? fmt::format("1/{}", 1 << -power) : std::to_string(1 << power)});
    const double first = contest.before.attainable_gflops(intensity);
    const double second = contest.after.attainable_gflops(intensity);
    before.emplace_back(format_number(first), first > second ? Tone::strong : Tone::plain);
    after.emplace_back(format_number(second), second > first ? Tone::strong : Tone::plain);
    ratios.emplace_back(format_number(second / first), Tone::faint);
  }
  Table table(columns);
  for (const std::vector<Cell>& row : {before, after, ratios}) table.add_row(row);
  return table;
}

std::string machine_comparison_report(const compare::MachineComparison& comparison, const Style& style) {
  std::string notes;
  for (const std::string& note : report::machine_notes(comparison))
    notes += style.paragraph(note, Tone::faint);
  return fmt::format("{}{}\n{}\n{}\n{}\n{}",
                     style.paragraph(report::machine_label(*comparison.before), Tone::plain, "Old: "),
                     style.paragraph(report::machine_label(*comparison.after), Tone::plain, "New: "),
                     contest_table(comparison, style).render(style),
                     attainable_table(comparison.contests.front()).render(style), notes,
                     style.paragraph(report::machine_verdict(comparison), Tone::strong));
}

}  // namespace rafter::terminal
