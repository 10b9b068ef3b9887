#include "report/ladder_chart.hpp"

#include <algorithm>
#include <cmath>

namespace rafter::report {

Chart ladder_chart(const Ladder& ladder, const Machine& machine) {
  std::vector<Point> points;
  for (int number = 0; const Rung& rung : ladder.rungs) {
    if (auto point = point_of(rung.row, ++number)) points.emplace_back(*point).levels.clear();
  }
  Chart chart = chart_of(machine, std::move(points));
  chart.is_traffic_modelled = true;
  // Formats are alternatives, so the path leads past them to the one that is chosen.
  for (size_t i = 0; i < chart.points.size(); ++i) {
    if (!ladder.rungs[chart.points[i].row - 1].storage || i + 1 == chart.points.size())
      chart.path.push_back(i);
  }
  if (chart.points.empty() || !chart.has_roofs()) return chart;
  std::erase_if(chart.flats, [](const Flat& flat) { return !flat.is_roof; });
  std::erase_if(chart.slopes, [&](const Slope& slope) {
    return std::ranges::count(chart.points, slope.level, &Point::level) == 0;
  });
  if (!chart.has_roofs()) return chart;
  const auto [left, right] = std::ranges::minmax(chart.points, {}, &Point::intensity);
  const auto [low, high] = std::ranges::minmax(chart.points, {}, &Point::gflops);
  chart.intensity = {std::min(left.intensity, chart.end_intensity(chart.slopes.front())) / 2.5,
                     1.6 * std::max(right.intensity, chart.end_intensity(chart.slopes.back()))};
  chart.gflops = {std::min(low.gflops, chart.flats.back().gflops) / 1.6,
                  1.25 * std::max(high.gflops, chart.flats.front().gflops)};
  return chart;
}

SweepChart sweep_chart(const Ladder& ladder, const Bench& bench) {
  SweepChart chart;
  const auto [smallest, largest] = std::ranges::minmax(ladder.sweep, {}, &SweepPoint::data_bytes);
  const auto [slowest, fastest] = std::ranges::minmax(ladder.sweep, {}, &SweepPoint::rate);
  chart.bytes = {static_cast<double>(smallest.data_bytes) / 1.4,
                 static_cast<double>(largest.data_bytes) * 1.1};
  chart.rate = {slowest.rate / 1.5, fastest.rate * 1.5};
  for (const Rung& rung : ladder.rungs) {
    SweepLine line{rung.variant};
    for (const SweepPoint& point : ladder.sweep) {
      if (point.variant == rung.variant) line.points.push_back(&point);
    }
    if (!line.points.empty()) chart.lines.push_back(line);
  }
  for (const MemoryLevel& level : bench.machine.levels) {
    const double bytes = static_cast<double>(level.usable_bytes.value_or(level.reported_bytes.value_or(0))) *
                         std::min(level.instances, bench.threads);
    if (bytes > chart.bytes.least && bytes < chart.bytes.most) chart.caches.emplace_back(level.level, bytes);
  }
  return chart;
}

std::vector<std::vector<double>> pattern_shades(const MatrixSummary& matrix) {
  double fullest = 1;
  for (const auto& row : matrix.pattern)
    fullest = std::max(fullest, static_cast<double>(std::ranges::max(row)));
  std::vector<std::vector<double>> shades;
  for (const auto& row : matrix.pattern) {
    shades.emplace_back();
    for (const uint64_t entries : row)
      shades.back().push_back(entries == 0 ? 0
                                           : 0.15 + 0.85 * std::sqrt(static_cast<double>(entries) / fullest));
  }
  return shades;
}

}  // namespace rafter::report
