#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/terminal/style.hpp"

namespace rafter::terminal {

// A grid of characters to draw on. Coordinates are in cells from the top left, and may be fractional: in
// Unicode a cell holds 2 x 4 Braille dots. Whatever falls outside is dropped.
class Canvas {
 public:
  Canvas(int columns, int rows) : columns_(columns), rows_(rows), cells_(columns * rows) {}

  // `ascii` stands for the dot where there is no Unicode.
  void dot(double x, double y, char ascii, Tone tone);
  // ASCII text, which hides dots.
  void write(int column, int row, std::string_view text, Tone tone);

  // Whether text of this length would lie inside and hide no text.
  bool is_free_of_text(int column, int row, int length) const;

  std::string render_row(int row, const Style& style) const;

 private:
  struct Spot {
    char text = 0;
    char ascii = ' ';
    unsigned dots = 0;
    Tone tone = Tone::plain;
  };

  bool contains(int column, int row) const {
    return column >= 0 && column < columns_ && row >= 0 && row < rows_;
  }

  int columns_;
  int rows_;
  std::vector<Spot> cells_;
};

}  // namespace rafter::terminal
