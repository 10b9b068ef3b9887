#include "report/svg/roofline_svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/labels.hpp"
#include "report/svg/chart_drawing.hpp"
#include "report/svg/page.hpp"
#include "report/traffic_labels.hpp"
#include "report/verdict.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::svg {
namespace {

// That of the row's point, and whose bytes it counts where rows differ in that.
std::string key_intensity(const Loop& loop, bool has_traffic) {
  const Level level = report::point_of(loop, 0).value_or(report::Point{}).level;
  if (!intensity_at(loop, level)) return "-";
  const std::string figure =
      (report::is_range(loop, level) ? "~" : "") + report::number_label(intensity_at(loop, level));
  return has_traffic ? fmt::format("{} at {}", figure, name_of(level)) : figure;
}

// Names each point, and gives the rows that have none.
void add_key(Page& page, const Profile& profile, bool has_traffic) {
  constexpr std::array<KeyColumn, 8> columns{{{60, "end"},
                                              {72, "start"},
                                              {372, "start"},
                                              {622, "end"},
                                              {682, "end"},
                                              {812, "end"},
                                              {878, "end"},
                                              {page_width - margin, "end"}}};
  page.key_head(columns,
                {"#", "Function", "Source", "CPU time", "Threads", "FLOP/B", "GFLOP/s", "Share of roof"});
  const auto add = [&](const std::string& number, const Loop& loop, const std::string& source,
                       bool names_level) {
    const auto rate = gflops(loop);
    const auto& placement = loop.placement;
    page.key_row(
        columns,
        {number, report::function_label(loop.place.function, 40), elide(printable(source), 26),
         format_share(time_share(loop.thread_seconds, profile.total)),
         fmt::format("{:.1f}", loop.concurrency()), key_intensity(loop, names_level),
         rate ? format_number(*rate) : "-",
         placement ? format_share(placement->roof_fraction) + " of " + report::roof_label(*placement) : "-"});
    page.key_dot(colour_of(loop));
  };
  for (int row = 0; const Loop& loop : report::top_loops(profile))
    add(std::to_string(++row), loop, report::source_label(loop), has_traffic);
  for (int row = 0; const Region& region : report::top_regions(profile))
    add(report::region_number(++row), region.row, report::region_kind_label(region),
        has_traffic && !region.declared);
  page.skip(12);
}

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
  if (!profile.loops.empty() || !profile.regions.empty()) add_key(page, profile, !chart.core_bytes);
  if (chart.has_roofs())
    page.paragraph(report::about_chart(chart, report::top_loops(profile).size()), small_print);
  for (const std::string& note : profile.notes) page.paragraph(note, small_print);
  return page.document();
}

}  // namespace rafter::svg
