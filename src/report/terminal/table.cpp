#include "report/terminal/table.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace rafter::terminal {
namespace {

constexpr int gap_columns = 2;

int total_width(const std::vector<int>& widths) {
  int total = -gap_columns;
  for (const int width : widths) total += width > 0 ? width + gap_columns : 0;
  return total;
}

}  // namespace

Cell::Cell(const std::string& any_text, Tone text_tone) : text(printable(any_text)), tone(text_tone) {}

void Table::add_row(std::vector<Cell> cells) {
  cells.resize(columns_.size());
  lines_.push_back({LineKind::row, std::move(cells)});
}

void Table::add_remark(const std::string& text, Tone tone) {
  lines_.push_back({LineKind::remark, {Cell(text, tone)}});
}

void Table::add_rule() { lines_.push_back({LineKind::rule, {}}); }

std::vector<int> Table::fitted_widths() const {
  std::vector<int> widths(columns_.size());
  for (size_t i = 0; i < columns_.size(); ++i) {
    for (const Line& line : lines_) {
      if (line.kind == LineKind::row) widths[i] = std::max(widths[i], display_width(line.cells[i].text));
    }
    if (widths[i] > 0) widths[i] = std::max(widths[i], display_width(columns_[i].heading));
    widths[i] = std::min(widths[i], report_columns);
  }
  constexpr int shortest_name = 8;
  const auto slack = [&](size_t i) {
    return std::pair(columns_[i].shrinks && widths[i] > shortest_name, widths[i]);
  };
  while (total_width(widths) > report_columns) {
    size_t loosest = 0;
    for (size_t i = 1; i < widths.size(); ++i) {
      if (slack(i) > slack(loosest)) loosest = i;
    }
    --widths[loosest];
  }
  return widths;
}

std::string Table::render_row(const std::vector<Cell>& cells, const std::vector<int>& widths,
                              const Style& style) const {
  std::string row;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (widths[i] == 0) continue;
    const std::string text = elide(cells[i].text, widths[i], style.ellipsis());
    const std::string padding(widths[i] - display_width(text), ' ');
    const std::string painted = style.paint(text, cells[i].tone);
    row += columns_[i].align == Align::left ? painted + padding : padding + painted;
    row.append(gap_columns, ' ');
  }
  return row.erase(row.find_last_not_of(' ') + 1) + '\n';
}

std::string Table::render(const Style& style) const {
  if (lines_.empty()) return "";
  const std::vector<int> widths = fitted_widths();
  std::vector<Cell> headings;
  headings.reserve(columns_.size());
  for (const Column& column : columns_) headings.emplace_back(column.heading, Tone::strong);
  std::string rule;
  for (int i = total_width(widths); i > 0; --i) rule += style.unicode ? "─" : "-";
  const std::string indent(std::min(widths.front() + gap_columns, report_columns / 2), ' ');

  std::string text = render_row(headings, widths, style);
  for (const auto& [kind, cells] : lines_) {
    if (kind == LineKind::row) text += render_row(cells, widths, style);
    if (kind == LineKind::remark) text += style.paragraph(cells.front().text, cells.front().tone, indent);
    if (kind == LineKind::rule) text += style.paint(rule, Tone::faint) + '\n';
  }
  return text;
}

}  // namespace rafter::terminal
