#include "report/html/page.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "report/html/assets.hpp"

namespace rafter::html {
namespace {

using LineKind = terminal::Table::LineKind;

constexpr std::string_view preamble = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)";

std::vector<size_t> columns_in_use(const terminal::Table& table) {
  std::vector<size_t> used;
  for (size_t i = 0; i < table.columns().size(); ++i) {
    const auto has_text = [&](const auto& line) {
      return line.kind == LineKind::row && !line.cells[i].text.empty();
    };
    if (std::ranges::any_of(table.lines(), has_text)) used.push_back(i);
  }
  return used;
}

std::string align_class(const terminal::Column& column) {
  return column.align == terminal::Align::right ? "number" : "text";
}

}  // namespace

std::string document(const Page& page) {
  Markup summary;
  for (const std::string& line : page.summary) summary += Tag("p.faint")(line);
  Markup whole = Markup::verbatim(std::string(preamble));
  whole += Tag("title")(page.title, " - Rafter");
  whole += Tag("style")(Markup::verbatim(std::string(style_sheet)));
  whole += Tag("header")(Tag("button.scripted").with("id", "theme")("Light / dark"), Tag("p.brand")("Rafter"),
                         Tag("h1").with("title", page.title)(page.title), summary);
  whole += Tag("p.verdict").unless_empty(page.verdict);
  whole += Tag(page.details.empty() ? "main" : "main.with-details")(Tag("div.overview")(page.overview),
                                                                    Tag("aside.card")
                                                                        .with("id", "details")
                                                                        .with("aria-label", "The chosen row")
                                                                        .with("tabindex", "0")
                                                                        .unless_empty(page.details),
                                                                    Tag("div.appendix")(page.appendix));
  whole += Tag("script").with("type", "module")(Markup::verbatim(std::string(script)));
  return whole.html() + "\n</html>\n";
}

Markup card(const std::string& heading, const Markup& content) {
  return content.empty() ? content : Tag("section.card")(Tag("h2")(heading), content);
}

Markup notes_card(std::span<const std::string> notes) {
  Markup items;
  for (const std::string& note : notes) items += Tag("li")(note);
  return card("Notes", Tag("ul.notes").unless_empty(items));
}

Markup static_table(const terminal::Table& table) {
  const std::vector<size_t> used = columns_in_use(table);
  if (used.empty()) return {};
  Markup headings;
  for (const size_t i : used)
    headings += Tag("th." + align_class(table.columns()[i]))(table.columns()[i].heading);
  Markup rows;
  for (const auto& [kind, cells] : table.lines()) {
    if (kind == LineKind::rule) continue;
    Markup row;
    if (kind == LineKind::remark) {
      row = Tag("td.remark." + tone_class(cells.front().tone))
                .with("colspan", std::to_string(used.size()))(cells.front().text);
    } else {
      for (const size_t i : used)
        row += Tag("td." + align_class(table.columns()[i]) + "." + tone_class(cells[i].tone))(cells[i].text);
    }
    rows += Tag("tr")(row);
  }
  return Tag("div.scrolls")(Tag("table.static")(Tag("thead")(Tag("tr")(headings)), Tag("tbody")(rows)));
}

std::string tone_class(terminal::Tone tone) {
  return std::array{"", "strong", "faint", "accent", "good", "warning", "bad"}.at(static_cast<size_t>(tone));
}

}  // namespace rafter::html
