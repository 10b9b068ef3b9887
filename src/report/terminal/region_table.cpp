#include "report/terminal/region_table.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/labels.hpp"
#include "report/terminal/table.hpp"
#include "schema/names.hpp"
#include "schema/rates.hpp"

namespace rafter::terminal {
namespace {

std::string region_number_cell(const std::optional<double>& value) {
  return value ? format_number(*value) : "?";
}

std::string amounts_of(uint64_t flops, uint64_t bytes) {
  return format_count(static_cast<double>(flops), "FLOP") + " and " +
         format_count(static_cast<double>(bytes), "B");
}

std::string region_roof_cell(const Loop& row) {
  if (!row.placement) return fmt::format("{:>5}", "?");
  return fmt::format("{:>5} {}", format_share(row.placement->roof_fraction),
                     report::roof_label(*row.placement));
}

std::string work_remark(const Region& region) {
  std::string remark;
  if (const auto& declared = region.declared)
    remark = fmt::format("declared {} ({})", amounts_of(declared->flops, declared->bytes),
                         name_of(declared->precision));
  if (const auto& counted = region.counted) {
    remark += fmt::format("{}counted {} at the core", remark.empty() ? "" : "; ",
                          amounts_of(counted->flops(), counted->core_bytes()));
    if (region.count_error > 0) remark += ", error " + format_share(*region.count_error);
  }
  return remark;
}

void add_region(const Region& region, int number, Table& table) {
  constexpr int name_columns = 36;
  const Loop& row = region.row;
  const bool is_timed = region.calls > 0;
  const bool is_above = row.placement && row.placement->standing == Standing::above_roof;
  const auto flops_per_byte = row.work ? intensity(*row.work) : std::nullopt;
  table.add_row({report::region_number(number),
                 elide(printable(region.name()), name_columns),
                 format_count(static_cast<double>(region.calls)),
                 is_timed ? format_seconds(row.seconds) : "?",
                 is_timed ? fmt::format("{:.1f}", row.concurrency()) : "?",
                 region.declared  ? "declared"
                 : region.counted ? "counted"
                                  : "?",
                 region_number_cell(gflops(row)),
                 region_number_cell(core_gbytes_per_s(row)),
                 row.work && !flops_per_byte ? "-" : region_number_cell(flops_per_byte),
                 {region_roof_cell(row), is_above ? Tone::bad : Tone::plain}});
  for (const std::string& remark : region_remarks(region)) table.add_remark(remark);
}

Table region_table(std::span<const Region> regions) {
  Table table({{"#", Align::left},
               {"Region", Align::left, true},
               {"Calls"},
               {"Wall time"},
               {"Threads"},
               {"Work", Align::left},
               {"GFLOP/s"},
               {"GB/s"},
               {"FLOP/B"},
               {"Share of roof", Align::left}});
  for (int number = 0; const Region& region : regions) add_region(region, ++number, table);
  return table;
}

}  // namespace

std::vector<std::string> region_remarks(const Region& region) {
  const Loop& row = region.row;
  std::vector<std::string> remarks;
  if (row.work) remarks.push_back(work_remark(region));
  if (row.no_roof_reason) remarks.push_back("no roof: " + *row.no_roof_reason);
  if (region.declared && row.placement && row.placement->standing == Standing::above_roof)
    remarks.emplace_back("above its roof: it declares more than it does, or the wrong precision or level");
  return remarks;
}

std::string region_section(const Profile& profile, const Style& style) {
  std::string text;
  if (const auto& limit = profile.limit; limit && limit->is_applied) {
    text = style.paragraph(
        fmt::format("Limited to {} '{}': {} of the program's {} of CPU time.", name_of(limit->kind),
                    printable(limit->name), format_seconds(profile.total.thread_seconds),
                    format_seconds(limit->whole_thread_seconds)),
        Tone::plain);
  }
  if (profile.regions.empty()) return text;
  Table table = region_table(report::top_regions(profile));
  if (const size_t rest = profile.regions.size() - report::top_regions(profile).size(); rest > 0)
    table.add_remark(format_plural(static_cast<double>(rest), "more region") + ": see --json");
  return text + (text.empty() ? "" : "\n") + table.render(style);
}

}  // namespace rafter::terminal
