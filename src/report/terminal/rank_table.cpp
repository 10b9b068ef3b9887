#include "report/terminal/rank_table.hpp"

#include <fmt/core.h>

#include "base/units.hpp"
#include "report/labels.hpp"
#include "schema/rates.hpp"

namespace rafter::terminal {
namespace {

void add_spread_row(Table& table, const std::string& number, const Cell& label, const RankSpread& spread,
                    const Totals& total) {
  const std::string ratio =
      spread.mean_seconds > 0 ? fmt::format("{:.2f}", spread.greatest_seconds / spread.mean_seconds) : "";
  const bool warns = label.tone == Tone::plain && is_costly_imbalance(spread, total);
  const auto seconds = [&](double value) {
    return Cell(value == 0 ? "0" : format_seconds(value), label.tone);
  };
  const auto rank = [](int which) { return Cell(fmt::format("rank {}", which), Tone::faint); };
  table.add_row({number, label, seconds(spread.least_seconds), rank(spread.least_rank),
                 seconds(spread.mean_seconds), seconds(spread.greatest_seconds), rank(spread.greatest_rank),
                 Cell(ratio, warns ? Tone::warning : label.tone)});
}

}  // namespace

Table rank_table(const Profile& profile) {
  Table table({{"#"},
               {"Time per rank", Align::left, true},
               {"Least"},
               {"", Align::left},
               {"Mean"},
               {"Greatest"},
               {"", Align::left},
               {"Greatest/mean"}});
  if (!profile.ranks || profile.ranks->profiled < 2) return table;
  constexpr int name_columns = 36;
  for (int row = 0; const Loop& loop : report::top_loops(profile)) {
    ++row;
    if (!loop.ranks) continue;
    add_spread_row(table, std::to_string(row), report::function_label(loop.place.function, name_columns),
                   *loop.ranks, profile.total);
  }
  constexpr double least_share = 0.01;
  for (const OtherRow& other : profile.other) {
    if (!other.ranks || time_share(other.thread_seconds, profile.total) < least_share) continue;
    add_spread_row(table, "", {report::other_row_label(other.kind), Tone::faint}, *other.ranks,
                   profile.total);
  }
  return table;
}

}  // namespace rafter::terminal
