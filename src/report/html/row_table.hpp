#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/html/markup.hpp"
#include "report/terminal/style.hpp"
#include "schema/profile.hpp"

namespace rafter::html {

// Which columns give way first in a narrow window.
enum class Need { always, with_room, with_much_room };

struct RowColumn {
  std::string heading;
  std::string meaning;
  bool is_text = false;  // sorts by its words, and is aligned left
  Need need = Need::always;
};

struct RowCell {
  std::string text;
  std::string small_print;      // on a second line
  std::optional<double> value;  // to sort by; rows without one come last
  terminal::Tone tone = terminal::Tone::plain;
};

// For a number that counts from 1.
std::string loop_key(size_t row);
// The class that gives a row the colour of the roof that binds it.
std::string_view bound_of(const Loop& loop);
RowCell roof_cell(const Loop& loop);

// The table that can be sorted and filtered, and whose rows are tied to their points and details by a key.
class RowTable {
 public:
  explicit RowTable(std::vector<RowColumn> columns) : columns_(std::move(columns)) {}

  // The number and the name come before the columns. `bound` gives the row's dot the colour of its point.
  void add_row(const std::string& key, const std::string& number, std::string_view bound, const RowCell& name,
               std::vector<RowCell> cells);

  // Empty without rows. A column with no text is left out.
  Markup card(const std::string& heading) const;

 private:
  struct Row {
    std::string key;
    Markup start;
    std::vector<RowCell> cells;
  };

  std::vector<RowColumn> columns_;
  std::vector<Row> rows_;
};

}  // namespace rafter::html
