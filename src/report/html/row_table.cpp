#include "report/html/row_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/units.hpp"
#include "report/html/page.hpp"
#include "report/labels.hpp"
#include "report/terminal/profile_tables.hpp"
#include "schema/names.hpp"

namespace rafter::html {
namespace {

std::string column_classes(const RowColumn& column) {
  constexpr std::array needs{"", ".with-room", ".with-much-room"};
  return std::string(column.is_text ? ".text" : ".number") + needs.at(static_cast<size_t>(column.need));
}

Markup heading_cell(const RowColumn& column, const std::string& classes, bool is_sorted = false) {
  return Tag("th" + classes)
      .with_if(is_sorted, "aria-sort", "ascending")(
          Tag("button").with_if(!column.meaning.empty(), "title", column.meaning)(column.heading));
}

Markup body_cell(const RowCell& cell, const std::string& classes) {
  return Tag("td" + classes)
      .with_if(cell.value.has_value(), "data-value", fmt::format("{:g}", cell.value.value_or(0)))(
          Tag("span." + tone_class(cell.tone))(cell.text), " ", Tag("small").unless_empty(cell.small_print));
}

}  // namespace

std::string loop_key(size_t row) { return fmt::format("row-{}", row); }

std::string_view bound_of(const Loop& loop) { return loop.placement ? bound_name(*loop.placement) : "none"; }

RowCell roof_cell(const Loop& loop) {
  if (!loop.placement) return {loop.has_rate() ? "-" : "?"};
  const Placement& placement = *loop.placement;
  return {format_share(placement.roof_fraction),
          report::roof_label(placement) + (placement.standing == Standing::above_roof ? " (fault)" : ""),
          placement.roof_fraction, terminal::tone_of(placement)};
}

void RowTable::add_row(const std::string& key, const std::string& number, std::string_view bound,
                       const RowCell& name, std::vector<RowCell> cells) {
  Markup start =
      Tag("td.index")
          .with("data-value", std::to_string(rows_.size()))(Tag(fmt::format("i.dot.{}", bound))(), number);
  start += body_cell(name, ".text.name");
  cells.resize(columns_.size());
  rows_.push_back({key, start, std::move(cells)});
}

Markup RowTable::card(const std::string& heading) const {
  if (rows_.empty()) return {};
  Markup headings = heading_cell({"#"}, ".index", true);
  headings += heading_cell({"Function"}, ".text.name");
  std::vector<size_t> used;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (std::ranges::all_of(rows_, [&](const Row& row) { return row.cells[i].text.empty(); })) continue;
    used.push_back(i);
    headings += heading_cell(columns_[i], column_classes(columns_[i]));
  }
  Markup rows;
  for (const Row& row : rows_) {
    Markup cells = row.start;
    for (const size_t i : used) cells += body_cell(row.cells[i], column_classes(columns_[i]));
    rows += Tag("tr").with("data-key", row.key)(cells);
  }
  return Tag("section.card")(
      Tag("div.bar")(Tag("h2")(heading), Tag("span.hint").with("id", "matches").with("role", "status")(),
                     Tag("input.scripted")
                         .with("id", "filter")
                         .with("type", "search")
                         .with("placeholder", "Filter")
                         .with("aria-label", "Filter the rows")()),
      Tag("div.rows")(
          Tag("table")
              .with("id", "rows")
              .with("role", "grid")
              .with("aria-label", heading)(Tag("thead")(Tag("tr")(headings)), Tag("tbody")(rows))));
}

}  // namespace rafter::html
