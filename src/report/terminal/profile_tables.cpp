#include "report/terminal/profile_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "report/labels.hpp"
#include "report/traffic_labels.hpp"
#include "schema/rates.hpp"

namespace rafter::terminal {
namespace {

constexpr int function_columns = 36;
constexpr size_t most_listed = 3;  // callers or callees in one row

bool has_counts(const Profile& profile) {
  return std::ranges::any_of(report::top_loops(profile),
                             [](const Loop& loop) { return loop.work.has_value(); });
}

bool is_threaded(const Profile& profile) {
  return std::ranges::any_of(report::top_loops(profile),
                             [](const Loop& loop) { return loop.concurrency() >= 1.05; });
}

std::string count_cell(uint64_t count, std::string_view unit = "") {
  return format_count(static_cast<double>(count), unit);
}

std::string error_cell(const std::optional<double>& share) { return share ? format_share(*share) : ""; }

Cell roof_cell(const Loop& loop) {
  if (!loop.placement) return fmt::format("{:>5}", loop.has_rate() ? "-" : "?");
  const Placement& placement = *loop.placement;
  return {fmt::format("{:>5} {}{}", format_share(placement.roof_fraction), report::roof_label(placement),
                      placement.standing == Standing::above_roof ? " (fault)" : ""),
          tone_of(placement)};
}

void add_time_row(Table& table, const std::string& label, const std::string& detail, double thread_seconds,
                  const Totals& total, Tone tone) {
  table.add_row({"",
                 {label, tone},
                 {detail, Tone::faint},
                 "",
                 {format_seconds(thread_seconds), tone},
                 {format_share(time_share(thread_seconds, total)), tone}});
}

std::vector<Cell> with_counts(std::vector<Cell> cells, const std::optional<Work>& work) {
  if (!work) {
    cells.insert(cells.end(), {"?", "?", "", "?", "?"});
    return cells;
  }
  const std::vector<std::string> classes = report::flop_classes(*work);
  const std::string kind = classes.size() == 1 ? classes.front() : "mixed";
  const auto flops_per_byte = intensity(*work);
  cells.insert(cells.end(), {count_cell(work->instructions), count_cell(work->flops()),
                             classes.empty() ? "" : kind, count_cell(work->core_bytes(), "B"),
                             flops_per_byte ? report::number_label(flops_per_byte) : "-"});
  return cells;
}

template <class Item, class Describe>
std::string list_first(const std::vector<Item>& items, Describe describe) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most_listed); ++i)
    text += (i > 0 ? ", " : "") + describe(items[i]);
  return items.size() > most_listed ? fmt::format("{} and {} more", text, items.size() - most_listed) : text;
}

// Callers and callees, for the rows that are long enough to be worth tracing back.
std::string calls_of(const Loop& loop, const Totals& total) {
  const double least_share = loop.call_chain.empty() ? 0.05 : 0.02;
  if (time_share(loop.thread_seconds, total) < least_share) return "";
  std::vector<std::string> parts;
  // Where the nearest caller has no source, the way into the library says more.
  const bool has_source =
      !loop.callers.empty() && loop.callers.front().place.file && loop.call_chain.size() < 2;
  if (!loop.call_chain.empty() && !has_source && (loop.call_chain.size() > 1 || loop.callers.size() < 2)) {
    std::vector<std::string> chain;
    for (const std::string& name : loop.call_chain)
      chain.push_back(report::function_label(name, 2 * function_columns));
    parts.push_back(fmt::format("called from {}", fmt::join(chain, ", from ")));
  } else if (!loop.callers.empty()) {
    parts.push_back("called from " + list_first(loop.callers, [&](const Caller& caller) {
                      const std::string place = report::place_label(caller.place);
                      return loop.callers.size() > 1 ? fmt::format("{} {}", place, format_share(caller.share))
                                                     : place;
                    }));
  }
  if (!loop.callees.empty()) {
    parts.push_back("includes " + list_first(loop.callees, [](const Callee& callee) {
                      return fmt::format("{} ({})", report::function_label(callee.function, function_columns),
                                         format_seconds(callee.thread_seconds));
                    }));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

Tone tone_of(const Placement& placement) {
  if (placement.standing == Standing::above_roof) return Tone::bad;
  if (!placement.certain || placement.standing == Standing::below) return Tone::plain;
  return placement.standing == Standing::at_roof ? Tone::good : Tone::warning;
}

Table time_table(const Profile& profile) {
  Table table({{"#"},
               {"Function", Align::left, true},
               {"Source", Align::left, true},
               {"Module", Align::left, true},
               {"CPU time"},
               {"Share"},
               {"Threads"},
               {"GFLOP/s"},
               {"Share of roof", Align::left}});
  const Totals& total = profile.total;
  const std::span top = report::top_loops(profile);
  const bool counted = has_counts(profile);
  const bool has_flops =
      std::ranges::any_of(top, [](const Loop& loop) { return loop.work && loop.work->flops() > 0; });
  for (int row = 0; const Loop& loop : top) {
    table.add_row({std::to_string(++row), report::function_label(loop.place.function, function_columns),
                   report::source_label(loop), counted || !loop.place.file ? "" : report::module_label(loop),
                   format_seconds(loop.thread_seconds), format_share(time_share(loop.thread_seconds, total)),
                   is_threaded(profile) ? fmt::format("{:.1f}", loop.concurrency()) : "",
                   has_flops ? report::number_label(gflops(loop)) : "", counted ? roof_cell(loop) : Cell()});
    if (const std::string calls = calls_of(loop, profile.total); !counted && !calls.empty())
      table.add_remark(calls);
  }
  if (const std::span rest = std::span(profile.loops).subspan(top.size()); !rest.empty()) {
    double thread_seconds = 0;
    for (const Loop& loop : rest) thread_seconds += loop.thread_seconds;
    add_time_row(table, format_plural(static_cast<double>(rest.size()), "more row"), "see --json",
                 thread_seconds, total, Tone::faint);
  }
  for (const OtherRow& other : profile.other) {
    if (other.thread_seconds == 0) continue;
    add_time_row(table, report::other_row_label(other.kind),
                 other.page_faults ? count_cell(*other.page_faults) + " page faults" : "",
                 other.thread_seconds, total, Tone::faint);
  }
  table.add_rule();
  add_time_row(table, "total", total.coverage ? "coverage " + format_share(*total.coverage) : "",
               total.thread_seconds, total, Tone::strong);
  return table;
}

Table work_table(const Profile& profile) {
  Table table({{"#"},
               {"Module", Align::left, true},
               {"Wall time"},
               {"Instr."},
               {"FLOPs"},
               {"Kind of FLOPs", Align::left},
               {"Core bytes"},
               {"FLOP/B"},
               {"GB/s"},
               {"CPI"},
               {"Error"}});
  if (!has_counts(profile)) return table;
  const auto wall_time = [&](double seconds) { return is_threaded(profile) ? format_seconds(seconds) : ""; };
  for (int row = 0; const Loop& loop : report::top_loops(profile)) {
    std::vector cells =
        with_counts({std::to_string(++row), report::module_label(loop), wall_time(loop.seconds)}, loop.work);
    cells.emplace_back(report::number_label(core_gbytes_per_s(loop)));
    cells.emplace_back(report::number_label(cycles_per_instruction(loop, profile.machine)));
    cells.emplace_back(error_cell(loop.count_error));
    table.add_row(std::move(cells));
    if (const auto classes = report::flop_classes(loop.work.value_or(Work{})); classes.size() > 1) {
      table.add_remark(fmt::format("FLOPs: {}", fmt::join(classes, ", ")));
    }
    if (const std::string calls = calls_of(loop, profile.total); !calls.empty()) table.add_remark(calls);
  }
  if (const Totals& total = profile.total; total.work) {
    table.add_rule();
    std::vector cells =
        with_counts({"", {"all counted", Tone::strong}, wall_time(total.seconds)}, total.work);
    cells.insert(cells.end(), {"", "", error_cell(total.count_error)});
    table.add_row(std::move(cells));
  }
  return table;
}

}  // namespace rafter::terminal
