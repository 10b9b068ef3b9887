#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/terminal/style.hpp"

namespace rafter::terminal {

enum class Align { left, right };

struct Column {
  std::string heading;
  Align align = Align::right;
  bool shrinks = false;  // holds names, which are shortened first when the table is too wide
};

// Takes any text, and keeps it printable.
struct Cell {
  Cell(const std::string& any_text = "", Tone text_tone = Tone::plain);
  Cell(std::string_view any_text) : Cell(std::string(any_text)) {}
  Cell(const char* any_text) : Cell(std::string(any_text)) {}

  std::string text;
  Tone tone;
};

// Aligned columns that never exceed `report_columns`. A column with no text under its heading is left out.
class Table {
 public:
  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  // Cells that are left off the end are empty.
  void add_row(std::vector<Cell> cells);
  // A sentence under the previous row that runs across the columns, from the second on.
  void add_remark(const std::string& text, Tone tone = Tone::faint);
  void add_rule();

  std::string render(const Style& style) const;

  // For other renderers.
  enum class LineKind { row, remark, rule };
  struct Line {
    LineKind kind;
    std::vector<Cell> cells;
  };
  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<Line>& lines() const { return lines_; }

 private:
  std::vector<int> fitted_widths() const;
  std::string render_row(const std::vector<Cell>& cells, const std::vector<int>& widths,
                         const Style& style) const;

  std::vector<Column> columns_;
  std::vector<Line> lines_;
};

}  // namespace rafter::terminal
