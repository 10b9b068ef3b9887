#include "report/html/traffic_diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/units.hpp"
#include "report/html/page.hpp"
#include "report/traffic_labels.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::html {
namespace {

std::string moved_label(uint64_t bytes) { return format_count(static_cast<double>(bytes), "B"); }

Markup level_box(Level level, const Profile& profile) {
  const auto cache = std::ranges::find(profile.caches, level, &CacheGeometry::level);
  return Tag(fmt::format("div.box.{}", name_of(level)))(
      name_of(level), " ",
      Tag("small").unless_empty(cache == profile.caches.end() ? "" : format_size(cache->bytes)));
}

// Its width is in proportion to the widest's.
Markup flow_arrow(const std::string& direction, uint64_t bytes, uint64_t most_bytes) {
  if (bytes == 0) return Tag("i.no-flow")();
  const double share = static_cast<double>(bytes) / static_cast<double>(most_bytes);
  return Tag("i.flow." + direction).with("style", fmt::format("--share:{:.3f}", share))();
}

Markup link_figures(const Loop& loop, Level level, const LevelTraffic& traffic) {
  std::string rates;
  if (loop.work->flops() > 0 && traffic.most_bytes() > 0)
    rates = report::intensity_label(loop, level) + " FLOP/B";
  const bool is_range = report::is_range(loop, level);
  if (const auto rate = gbytes_per_s_at(loop, level); rate && !is_range)
    rates += fmt::format("{}{} GB/s", rates.empty() ? "" : " \u00b7 ", report::number_label(rate));
  const auto& placement = loop.placement;
  const bool binds = placement && placement->memory_bound == level && (loop.traffic || level == Level::l1);
  return Tag("div.figures")(
      Tag("b")(report::bytes_label(loop, level)), " ", Tag("span")(rates), " ",
      binds ? Tag("span.badge")(format_share(placement->roof_fraction), " of roof") : Markup(),
      Tag("small")(fmt::format("{}\u2191 {} {}, \u2193 {} {}", is_range ? "about " : "",
                               moved_label(traffic.read_bytes), level == Level::l1 ? "loaded" : "read",
                               moved_label(traffic.written_bytes),
                               level == Level::l1 ? "stored" : "written")));
}

std::string diagram_caption(const Loop& loop, const Profile& profile) {
  if (!loop.traffic) {
    return fmt::format("Traffic beyond L1 is not known{}.",
                       loop.no_traffic_reason ? ": " + *loop.no_traffic_reason : "");
  }
  if (profile.projection)
    return "The core's bytes are counted. The rest, and every rate, is modelled for this machine.";
  std::string caption =
      fmt::format("The core's bytes are counted. The rest is simulated, from a trace of {} of them.",
                  format_share(loop.traffic->traced_share));
  if (std::ranges::any_of(all_levels, [&](Level level) { return report::is_range(loop, level); }))
    caption += fmt::format(" {}", report::about_ranges);
  return caption;
}

std::string access_label(const Stream& stream) {
  if (stream.is_indexed) return stream.stores ? "scatter" : "gather";
  if (stream.is_non_temporal) return "non-temporal";
  if (!stream.stores) return "load";
  return stream.loads ? "load, store" : "store";
}

}  // namespace

Markup traffic_diagram(const Loop& loop, const Profile& profile) {
  if (!loop.work) return Tag("p.absent")("This row was not counted, so its bytes are not known.");
  std::map<Level, LevelTraffic> links = loop.traffic.value_or(Traffic{}).levels;
  links[Level::l1] = {loop.work->load_bytes, loop.work->store_bytes};
  uint64_t most_bytes = 0;
  for (const auto& [level, traffic] : links)
    most_bytes = std::max({most_bytes, traffic.read_bytes, traffic.written_bytes});

  Markup ladder = Tag("div.box.compute")("Core");
  for (const auto& [level, traffic] : links) {
    ladder += Tag(fmt::format("div.link.{}", name_of(level)))(
        Tag("div.flows")(flow_arrow("up", traffic.read_bytes, most_bytes),
                         flow_arrow("down", traffic.written_bytes, most_bytes)),
        link_figures(loop, level, traffic));
    ladder += level_box(level, profile);
  }
  return Tag("figure.traffic")(ladder, Tag("figcaption.caption")(diagram_caption(loop, profile)));
}

Markup stream_table(const Loop& loop) {
  terminal::Table table({{"Line"}, {"Access", terminal::Align::left}, {"Stride"}, {"L2"}, {"L3"}, {"DRAM"}});
  for (const Stream& stream : loop.streams) {
    std::vector<terminal::Cell> cells{
        stream.line ? std::to_string(*stream.line) : "", access_label(stream),
        stream.stride_bytes ? fmt::format("{} B", *stream.stride_bytes) : "irregular"};
    for (const Level level : {Level::l2, Level::l3, Level::dram})
      cells.emplace_back(stream.traffic.levels.contains(level) ? moved_label(stream.traffic.bytes(level))
                                                               : "");
    table.add_row(std::move(cells));
  }
  return static_table(table);
}

}  // namespace rafter::html
