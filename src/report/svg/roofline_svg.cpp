#include "report/svg/roofline_svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/labels.hpp"
#include "report/svg/chart_drawing.hpp"
#include "report/traffic_labels.hpp"
#include "report/verdict.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::svg {
namespace {

constexpr double page_width = 1040;
constexpr double margin = 28;
constexpr Font small_print{.size = 11, .colour = colour::muted};

// That of the row's point, and whose bytes it counts where rows differ in that.
std::string key_intensity(const Loop& loop, bool has_traffic) {
  const Level level = report::point_of(loop, 0).value_or(report::Point{}).level;
  if (!intensity_at(loop, level)) return "-";
  const std::string figure =
      (report::is_range(loop, level) ? "~" : "") + report::number_label(intensity_at(loop, level));
  return has_traffic ? fmt::format("{} at {}", figure, name_of(level)) : figure;
}

// Fills a page from the top down.
class Page {
 public:
  explicit Page(const std::string& title) : title_(title) {
    constexpr Font font{.size = 18, .bold = true};
    paragraph(elide(printable(title), columns_of(font)), font);
  }

  void paragraph(const std::string& text, const Font& font) {
    for (const std::string& line : wrap(printable(text), columns_of(font))) {
      drawing_.text({margin, y_ += 1.4 * font.size}, line, font);
    }
    y_ += 4;
  }

  void chart(const report::Chart& chart) {
    if (!chart.has_roofs())
      return paragraph("The machine's roofs are not known, so there is nothing to draw.", small_print);
    const Box frame{margin + 62, y_ + 16, page_width - 262, y_ + 496};
    draw_chart(drawing_, chart, frame);
    y_ = frame.bottom + 52;
  }

  // Names each point, and gives the rows that have none.
  void key(const Profile& profile, bool has_traffic) {
    key_row({"#", "Function", "Source", "CPU time", "Threads", "FLOP/B", "GFLOP/s", "Share of roof"},
            {.size = 11, .bold = true});
    drawing_.line({margin, y_ + 6}, {page_width - margin, y_ + 6}, {colour::grid});
    y_ += 4;
    for (int row = 0; const Loop& loop : report::top_loops(profile)) {
      const auto number = [](const std::optional<double>& value) {
        return value ? format_number(*value) : "-";
      };
      const auto& placement = loop.placement;
      key_row(
          {std::to_string(++row), report::function_label(loop.place.function, 40),
           elide(printable(report::source_label(loop)), 26),
           format_share(time_share(loop.thread_seconds, profile.total)),
           fmt::format("{:.1f}", loop.concurrency()), key_intensity(loop, has_traffic), number(gflops(loop)),
           placement ? format_share(placement->roof_fraction) + " of " + report::roof_label(*placement)
                     : "-"},
          {});
      drawing_.circle({margin + 5, y_ - 4}, 5, colour_of(loop));
    }
    y_ += 12;
  }

  std::string document() const { return drawing_.document(page_width, y_ + margin - 8, title_); }

 private:
  static int columns_of(const Font& font) {
    // Running text is narrower on average than the names that a font's width allows for.
    return static_cast<int>((page_width - 2 * margin) / (0.92 * font.column_width()));
  }

  void key_row(const std::array<std::string, 8>& cells, Font font) {
    constexpr std::array<double, 8> edge_x{60, 72, 372, 622, 682, 812, 878, page_width - margin};
    y_ += 19;
    for (size_t i = 0; i < cells.size(); ++i) {
      font.anchor = i == 1 || i == 2 ? "start" : "end";
      drawing_.text({edge_x[i], y_}, cells[i], font);
    }
  }

  Drawing drawing_;
  std::string title_;
  double y_ = margin - 12;
};

}  // namespace

std::string roofline_svg(const Machine& machine) {
  const report::Chart chart = report::chart_of(machine);
  Page page("Roofline of " + machine.name);
  page.paragraph(report::machine_summary(machine, chart.threads), {.colour = colour::muted});
  page.chart(chart);
  if (chart.has_roofs()) page.paragraph(report::about_chart(chart), small_print);
  for (const std::string& note : machine.notes) page.paragraph(note, small_print);
  return page.document();
}

std::string roofline_svg(const Profile& profile) {
  const report::Chart chart = report::chart_of(profile);
  Page page("Roofline of " + report::command_label(profile));
  page.paragraph(report::run_summary(profile), {.colour = colour::muted});
  page.paragraph(report::verdict(profile), {.size = 13});
  page.chart(chart);
  if (!profile.loops.empty()) page.key(profile, !chart.core_bytes);
  if (chart.has_roofs())
    page.paragraph(report::about_chart(chart, report::top_loops(profile).size()), small_print);
  for (const std::string& note : profile.notes) page.paragraph(note, small_print);
  return page.document();
}

}  // namespace rafter::svg
