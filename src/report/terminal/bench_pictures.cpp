#include "report/terminal/bench_pictures.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/terminal/canvas.hpp"
#include "schema/names.hpp"

namespace rafter::terminal {

// A character is about twice as high as wide, so it stands for two columns of cells and four rows.
std::string pattern_picture(const MatrixSummary& matrix, const Style& style) {
  const auto shades = report::pattern_shades(matrix);
  if (shades.empty()) return "";
  const size_t across = shades[0].size() > 32 ? 2 : 1,
               down = std::max(shades.size(), shades[0].size()) > 16 ? 2 * across : 1;
  const size_t width = (shades[0].size() + across - 1) / across;
  const auto marks =
      style.unicode ? std::array{" ", "░", "▒", "▓", "█"} : std::array{" ", ".", ":", "*", "#"};
  const std::string edge = "  +" + std::string(width, '-') + "+\n";
  std::string text = edge;
  for (size_t top = 0; top < shades.size(); top += down) {
    std::vector<double> darkest(width);
    for (size_t row = top; row < std::min(top + down, shades.size()); ++row) {
      for (size_t column = 0; column < shades[row].size(); ++column)
        darkest[column / across] = std::max(darkest[column / across], shades[row][column]);
    }
    text += "  |";
    for (const double shade : darkest)
      text += marks[std::min(static_cast<size_t>(std::ceil(4 * shade)), marks.size() - 1)];
    text += "|\n";
  }
  return text + edge;
}

std::string sweep_plot(const Ladder& ladder, const Bench& bench, const Style& style) {
  constexpr int columns = 72, rows = 14, margin = 7;
  const report::SweepChart chart = report::sweep_chart(ladder, bench);
  const auto column_of = [&](double bytes) {
    return std::min(static_cast<int>(chart.bytes.position(bytes) * columns), columns - 1);
  };
  Canvas canvas(columns, rows), labels(columns + margin, 1);
  for (const auto& [level, bytes] : chart.caches) {
    for (int row = 1; row < rows; ++row) canvas.dot(column_of(bytes), row + 0.5, '.', Tone::faint);
    canvas.write(column_of(bytes) - 1, 0, name_of(level), Tone::faint);
  }
  for (const report::SweepLine& line : chart.lines) {
    const auto number = std::to_string(std::ranges::find(ladder.rungs, line.variant, &Rung::variant) -
                                       ladder.rungs.begin() + 1);
    for (const SweepPoint* point : line.points)
      canvas.write(column_of(static_cast<double>(point->data_bytes)),
                   static_cast<int>((1 - chart.rate.position(point->rate)) * rows), number, Tone::strong);
  }
  for (int power = 10; power < 60; power += 2) {
    const std::string label = format_size(uint64_t{1} << power);
    const double bytes = std::ldexp(1, power);
    if (bytes > chart.bytes.least && bytes < chart.bytes.most &&
        labels.is_free_of_text(column_of(bytes) - 1, 0, static_cast<int>(label.size()) + 1))
      labels.write(column_of(bytes), 0, label, Tone::plain);
  }
  std::string text = style.paint(printable(ladder.unit), Tone::strong) +
                     " against the data's size, by each rung's number; a later rung hides an earlier\n";
  for (int row = 0; row < rows; ++row) {
    const double rate = chart.rate.most * std::pow(chart.rate.least / chart.rate.most, (row + 0.5) / rows);
    std::string line = fmt::format("{:>{}} |{}", row % 3 == 1 ? format_number(rate) : "", margin - 1,
                                   canvas.render_row(row, style));
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text + fmt::format("{0:{1}}+{2}\n{0:{1}} {3}\n", "", margin, std::string(columns, '-'),
                            labels.render_row(0, style));
}

}  // namespace rafter::terminal
