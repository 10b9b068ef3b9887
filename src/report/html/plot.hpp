#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/chart.hpp"
#include "report/html/markup.hpp"

namespace rafter::html {

struct PlotPoint {
  std::string key;     // of its row in the table
  std::string number;  // likewise
  report::Point point;
  std::optional<report::Point> before;  // where its arrow starts
  bool is_region = false;
};

struct Plot {
  report::Chart chart;  // the roofs, and axes that hold every point
  std::vector<PlotPoint> points;
  // A second machine's roofs, which are drawn dashed.
  std::optional<report::Chart> other;
  std::string name;  // of each machine, where there are two
  std::string other_name;
  std::string caption;
};

// The roofline's switches, and the figures from which the page's script draws it.
Markup plot_card(const Plot& plot);

}  // namespace rafter::html
