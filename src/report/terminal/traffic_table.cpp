#include "report/terminal/traffic_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/labels.hpp"
#include "report/terminal/table.hpp"
#include "report/traffic_labels.hpp"
#include "schema/names.hpp"

namespace rafter::terminal {
namespace {

std::set<Level> simulated_levels(std::span<const Loop> loops) {
  std::set<Level> levels;
  for (const Loop& loop : loops) {
    if (!loop.traffic) continue;
    for (const auto& entry : loop.traffic->levels) levels.insert(entry.first);
  }
  return levels;
}

// That of the longest row that was counted: the others have no traffic for want of counts.
std::string why_no_traffic(std::span<const Loop> loops, const Style& style) {
  const auto loop =
      std::ranges::find_if(loops, [](const Loop& each) { return each.work && each.no_traffic_reason; });
  return loop == loops.end() ? "" : style.paragraph(*loop->no_traffic_reason, Tone::faint, "No traffic: ");
}

std::string traffic_caption(const Profile& profile, bool has_range) {
  const std::string caches = report::caches_label(profile);
  return fmt::format("Traffic is {}simulated{}: the bytes between a level and the one above it.{}",
                     profile.projection ? "modelled from what was " : "",
                     caches.empty() ? "" : " (" + caches + ")",
                     has_range ? fmt::format(" {}", report::about_ranges) : "");
}

}  // namespace

std::string traffic_table(const Profile& profile, const Style& style) {
  const std::span loops = report::top_loops(profile);
  const std::set<Level> levels = simulated_levels(loops);
  if (levels.empty()) return why_no_traffic(loops, style);

  std::vector<Column> columns{
      {"#"}, {profile.projection ? "Modelled traffic" : "Simulated traffic", Align::left, true}};
  for (const Level level : levels)
    columns.insert(columns.end(), {{fmt::format("{} bytes", name_of(level))}, {"FLOP/B"}});
  Table table(columns);
  bool has_range = false;
  const std::string* last_reason = nullptr;
  for (int row = 0; const Loop& loop : loops) {
    constexpr int name_columns = 30;
    std::vector<Cell> cells{std::to_string(++row), report::function_label(loop.place.function, name_columns)};
    for (const Level level : levels) {
      const bool binds = loop.traffic && loop.placement && loop.placement->memory_bound == level;
      const Tone tone = binds ? Tone::strong : Tone::plain;
      cells.emplace_back(report::bytes_label(loop, level), tone);
      cells.emplace_back(report::intensity_label(loop, level), tone);
      has_range = has_range || report::is_range(loop, level);
    }
    table.add_row(std::move(cells));
    const std::string* reason = !loop.traffic && loop.no_traffic_reason ? &*loop.no_traffic_reason : nullptr;
    if (reason != nullptr)
      table.add_remark(last_reason != nullptr && *last_reason == *reason ? "likewise" : *reason);
    last_reason = reason;
  }
  return table.render(style) + style.paragraph(traffic_caption(profile, has_range), Tone::faint);
}

}  // namespace rafter::terminal
