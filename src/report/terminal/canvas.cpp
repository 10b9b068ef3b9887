#include "report/terminal/canvas.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace rafter::terminal {
namespace {

// U+2800 plus the dots, in UTF-8.
std::string braille(unsigned dots) {
  return {'\xe2', static_cast<char>(0xa0 | dots >> 6), static_cast<char>(0x80 | (dots & 0x3f))};
}

}  // namespace

void Canvas::dot(double x, double y, char ascii, Tone tone) {
  if (!(x >= 0 && x < columns_ && y >= 0 && y < rows_)) return;
  constexpr std::array<std::array<unsigned, 2>, 4> bit_at{
      {{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
  Spot& spot = cells_[static_cast<int>(y) * columns_ + static_cast<int>(x)];
  spot.dots |= bit_at[static_cast<int>(y * 4) % 4][static_cast<int>(x * 2) % 2];
  spot.ascii = ascii;
  if (spot.text == 0) spot.tone = tone;
}

void Canvas::write(int column, int row, std::string_view text, Tone tone) {
  for (const char character : text) {
    if (contains(column, row)) cells_[row * columns_ + column] = {.text = character, .tone = tone};
    ++column;
  }
}

bool Canvas::is_free_of_text(int column, int row, int length) const {
  return contains(column, row) && contains(column + length - 1, row) &&
         std::ranges::all_of(std::span(cells_).subspan(row * columns_ + column, length),
                             [](const Spot& spot) { return spot.text == 0; });
}

std::string Canvas::render_row(int row, const Style& style) const {
  std::string line;
  std::string run;
  Tone run_tone = Tone::plain;
  for (const Spot& spot : std::span(cells_).subspan(row * columns_, columns_)) {
    if (spot.tone != run_tone) {
      line += style.paint(run, run_tone);
      run.clear();
      run_tone = spot.tone;
    }
    if (spot.text != 0) {
      run += spot.text;
    } else {
      run += style.unicode && spot.dots != 0 ? braille(spot.dots) : std::string(1, spot.ascii);
    }
  }
  return line + style.paint(run, run_tone);
}

}  // namespace rafter::terminal
