#include "report/gpu/ladder_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/gpu/count_cells.hpp"

namespace rafter::report {
namespace {

std::vector<terminal::Cell> timed_cells(const GpuLadder& ladder, const GpuRung& rung) {
  if (!rung.seconds) return {"", "", "", ""};
  return {format_seconds(*rung.seconds), format_number(ladder.amount / *rung.seconds),
          rung.roof_fraction ? format_share(*rung.roof_fraction) : "", format_share(rung.spread)};
}

std::vector<terminal::Cell> counted_cells(const GpuLadder& ladder, const GpuRung& rung) {
  const RungWork work = rung.work.value_or(RungWork{});
  const auto excess = GpuCounts::per(work.counts.sectors(), ladder.fewest_sectors);
  return {std::to_string(work.launches), count_text(work.counts.warp_instructions),
          excess ? format_number(*excess) : "", conflict_cell(work.counts), lanes_cell(work.counts)};
}

terminal::Table gpu_rung_table(const GpuLadder& ladder, bool is_timed) {
  using terminal::Align;
  std::vector<terminal::Column> columns{{"Rung", Align::left}};
  for (const std::string& heading :
       is_timed ? std::vector<std::string>{"Time", ladder.unit, "Roof", "Spread"}
                : std::vector<std::string>{"Launches", "Instr.", "Sectors", "Banks", "Lanes"})
    columns.push_back({heading});
  columns.push_back({"Change", Align::left, true});
  terminal::Table table(columns);
  for (const GpuRung& rung : ladder.rungs) {
    std::vector<terminal::Cell> cells = is_timed ? timed_cells(ladder, rung) : counted_cells(ladder, rung);
    cells.insert(cells.begin(), {rung.variant, rung.is_peer ? terminal::Tone::faint : terminal::Tone::plain});
    cells.emplace_back(rung.change);
    table.add_row(cells);
    if (rung.fault) table.add_remark("WRONG: it has " + *rung.fault, terminal::Tone::bad);
  }
  if (!ladder.skipped.empty())
    table.add_remark(
        fmt::format("left out {}: {}", join_words(ladder.skipped, "and"), GpuLadder::skip_reason));
  return table;
}

}  // namespace

Document ladder_document(const GpuBench& bench) {
  Document document{
      fmt::format("CUDA ladders with {}-bit elements, {}", element_bits(bench.precision),
                  bench.is_timed ? "on " + bench.machine.name : "COUNTED ON THE EXECUTOR, NOT TIMED"),
      {bench.is_timed ? "Times are between events, as medians of interleaved rounds. Roof is the share of "
                        "the measured one that binds the problem."
                      : "No GPU was used, so the sizes are small and there are no times. Instr. counts warp "
                        "instructions of PTX. Sectors is those that the rung moves, over "
                        "the fewest that the problem needs. Banks is the worst conflict, and Lanes the share "
                        "that were active.",
       "Each rung's result was checked against the CPU's."}};
  for (const GpuLadder& ladder : bench.ladders)
    document.sections.push_back(
        {ladder.kernel + ": " + ladder.name, {gpu_rung_table(ladder, bench.is_timed)}});
  return document;
}

}  // namespace rafter::report
