#include "frame/output.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace rafter::bench {
namespace {

constexpr std::string_view columns = "  {:<46} {:>7} {:>9} {:>9} {:<10} {:>8} {:>6}  {:<12} {:<6} {}\n";

std::string describe(const Goal& goal) {
  if (goal.kind == Goal::Kind::none) return "none";
  if (goal.kind == Goal::Kind::at_least) return fmt::format(">= {:g}", goal.limit);
  if (goal.kind == Goal::Kind::at_most) return fmt::format("<= {:g}", goal.limit);
  return goal.limit == 0 ? "exact" : fmt::format("within {:g}%", 100 * goal.limit);
}

}  // namespace

std::string table_heading() {
  return fmt::format(columns, "case", "threads", "Rafter", "peer", "unit", "quotient", "spread", "goal", "",
                     "against");
}

std::string table_row(const Figure& figure) {
  const Comparison& measured = figure.measured;
  return fmt::format(columns, figure.case_name, figure.threads, fmt::format("{:.4g}", measured.rafter),
                     fmt::format("{:.4g}", measured.peer), figure.unit,
                     fmt::format("{:.4f}", measured.quotient), fmt::format("{:.1f}%", 100 * measured.spread),
                     describe(figure.goal),
                     figure.goal.kind == Goal::Kind::none ? ""
                     : figure.meets_goal()                ? "met"
                                                          : "MISSED",
                     figure.peer);
}

std::string peers_json(std::span<const NamedFigure> figures) {
  using Json = nlohmann::ordered_json;
  Json comparisons = Json::array();
  for (const auto& [benchmark, figure] : figures) {
    comparisons.push_back({{"name", benchmark},
                           {"case", figure.case_name},
                           {"threads", figure.threads},
                           {"peer", figure.peer},
                           {"ratio", figure.ratio()},
                           {"spread", figure.measured.spread},
                           {"unit", figure.unit},
                           {"rafter_value", figure.measured.rafter},
                           {"peer_value", figure.measured.peer},
                           {"quotient", figure.measured.quotient},
                           {"goal", describe(figure.goal)},
                           {"meets_goal", figure.meets_goal()}});
  }
  return Json{{"format", "rafter.peers"}, {"version", 1}, {"comparisons", comparisons}}.dump(2) + "\n";
}

}  // namespace rafter::bench
