#include "report/markdown/comparison_markdown.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/comparison_text.hpp"
#include "report/labels.hpp"
#include "report/machine_comparison_text.hpp"
#include "report/markdown/markup.hpp"
#include "schema/names.hpp"

namespace rafter::markdown {
namespace {

using compare::Comparison;
using compare::LoopPair;
using Cells = std::vector<std::string>;

constexpr std::string_view arrow = "→";

struct NamedPair {
  std::string number;
  std::string name;
  LoopPair pair;
};

std::vector<NamedPair> rows_of(const Comparison& comparison, const std::optional<compare::Gate>& gate) {
  constexpr int name_columns = 60;
  std::vector<NamedPair> rows;
  for (const size_t index : report::shown_loops(comparison, gate)) {
    const LoopPair& pair = comparison.loops[index];
    rows.push_back({std::to_string(index + 1),
                    code(report::function_label(pair.latest().place.function, name_columns)), pair});
  }
  rows.push_back({"", "**Total**", comparison.total()});
  return rows;
}

std::string timings(const std::vector<NamedPair>& rows) {
  std::string table =
      table_head(Cells{"", "Loop", "Source", "Wall time", "Speed-up", "GFLOP/s", "Share of roof"}, "rllrrrl");
  for (const auto& [number, name, pair] : rows) {
    const auto [seconds, gflops, roof] = report::timing_labels(pair, arrow);
    const std::string source =
        number.empty() ? "" : code(elide(printable(report::source_label(pair.latest())), 60));
    table +=
        table_row(Cells{number, name, source, seconds, report::speedup_label(pair), gflops, prose(roof)});
  }
  return table;
}

std::string count_cell(const LoopPair& pair, compare::Quantity quantity) {
  const auto amount = amount_of(pair.latest(), quantity);
  if (!amount) return "";
  std::string label = report::amount_label(quantity, amount->value);
  const std::string change = report::change_label(pair, quantity);
  if (change.empty() || change == "=") return label;
  return change.starts_with('~') ? fmt::format("{} (\\{})", label, change)
                                 : fmt::format("{} (**{}**)", label, change);
}

std::string counts(const std::vector<NamedPair>& rows) {
  std::vector quantities(report::shown_quantities.begin(), report::shown_quantities.end());
  std::erase_if(quantities, [&](compare::Quantity quantity) {
    return std::ranges::all_of(rows,
                               [&](const NamedPair& row) { return count_cell(row.pair, quantity).empty(); });
  });
  if (quantities.empty()) return "";
  Cells headings{"", "Loop"};
  for (const compare::Quantity quantity : quantities) headings.push_back(report::quantity_heading(quantity));
  std::string table = table_head(headings, "rl" + std::string(quantities.size(), 'r'));
  for (const auto& [number, name, pair] : rows) {
    Cells cells{number, pair.after ? name : name + " (gone)"};
    for (const compare::Quantity quantity : quantities) cells.push_back(count_cell(pair, quantity));
    table += table_row(cells);
  }
  return table + "\nIn brackets is the change; \\~ marks one that is within the figures' error, or tiny.\n";
}

std::string gate_list(const compare::Gate& gate, const Comparison& comparison) {
  std::string list;
  for (const auto& [outcome, sentence] : report::gate_findings(gate, comparison))
    list += fmt::format("- **{}:** {}\n", capitalised(std::string(name_of(outcome))), prose(sentence));
  return prose(report::gate_verdict(gate, comparison)) + (list.empty() ? "\n" : "\n\n" + list);
}

std::string remarks(const std::vector<NamedPair>& rows, const Comparison& comparison) {
  std::string list;
  for (const auto& [number, name, pair] : rows) {
    if (const std::vector parts = report::pair_remarks(pair); !parts.empty())
      list +=
          fmt::format("- Loop {}, {}: {}\n", number, name, prose(fmt::format("{}.", fmt::join(parts, "; "))));
  }
  if (const size_t rest = comparison.loops.size() + 1 - rows.size(); rest > 0)
    list += fmt::format("- Not shown: {}.\n", format_plural(static_cast<double>(rest), "shorter row"));
  for (const std::string& note : comparison.notes) list += fmt::format("- Note: {}\n", prose(note));
  const auto run = [](const char* side, const Profile& profile) {
    return fmt::format("- {}: {}, {}\n", side, code(elide(report::command_label(profile), 200)),
                       prose(report::run_summary(profile)));
  };
  return list + run("Old", *comparison.before) + run("New", *comparison.after);
}

}  // namespace

std::string comparison_markdown(const Comparison& comparison, const std::optional<compare::Gate>& gate) {
  const std::vector<NamedPair> rows = rows_of(comparison, gate);
  std::vector sections{
      gate ? fmt::format("### Rafter: gate {}\n", name_of(gate->result)) : "### Rafter: comparison\n",
      gate ? gate_list(*gate, comparison) : "",
      prose(report::comparison_verdict(comparison)) + '\n',
      timings(rows),
      counts(rows),
      remarks(rows, comparison)};
  std::erase(sections, "");
  return fmt::format("{}", fmt::join(sections, "\n"));
}

std::string comparison_markdown(const compare::MachineComparison& comparison) {
  std::string text =
      fmt::format("### Rafter: two machines\n\n{}\n\n", prose(report::machine_verdict(comparison)));
  text += table_head(Cells(report::contest_headings.begin(), report::contest_headings.end()), "lrrrl");
  for (const compare::RoofContest& contest : comparison.contests)
    text += table_row(report::contest_cells(contest, arrow));
  text += fmt::format("\n- Old: {}\n- New: {}\n", prose(report::machine_label(*comparison.before)),
                      prose(report::machine_label(*comparison.after)));
  for (const std::string& note : report::machine_notes(comparison))
    text += fmt::format("- Note: {}\n", prose(note));
  return text;
}

}  // namespace rafter::markdown
