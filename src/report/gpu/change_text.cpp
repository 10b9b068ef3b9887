#include "report/gpu/change_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/gpu/count_cells.hpp"
#include "report/gpu/kernel_text.hpp"
#include "report/labels.hpp"
#include "schema/names.hpp"

namespace rafter::report {
namespace {

using terminal::Cell;
using terminal::Tone;

struct KernelFigure {
  const char* name;
  Cell cell;
  double count = 0;  // of those that add up, and so have a ratio
};

std::vector<KernelFigure> figures_of(const GpuKernel& kernel) {
  const auto counted = [](const char* name, uint64_t count, std::string_view unit = "") {
    return KernelFigure{name, count_text(count, unit), static_cast<double>(count)};
  };
  const GpuCounts& counts = kernel.counts;
  return {
      counted("Launches", kernel.launches),
      counted("Warp instructions", counts.warp_instructions),
      counted("FLOPs", counts.flops()),
      counted("Global sectors", counts.sectors()),
      counted("Least DRAM traffic", kernel.dram_bytes(), "B"),
      counted("Shared wavefronts", counts.shared_wavefronts),
      counted("Local memory", counts.local_bytes, "B"),
      counted("Atomics", counts.atomics),
      counted("Barriers", counts.barriers),
      {"Sectors a load", sectors_cell(counts.load_sectors, counts.fewest_load_sectors, counts.load_requests)},
      {"Sectors a store",
       sectors_cell(counts.store_sectors, counts.fewest_store_sectors, counts.store_requests)},
      {"Worst bank conflict", conflict_cell(counts)},
      {"Active lanes", lanes_cell(counts)},
      {"Registers", kernel.registers ? std::to_string(*kernel.registers) : "-"},
      {"Occupancy", occupancy_text(kernel)},
      {"Bound", bound_text(kernel)}};
}

terminal::Table figure_table(const GpuKernel* before, const GpuKernel* after) {
  terminal::Table table({{"Figure", terminal::Align::left}, {"Old"}, {"New"}, {"New over old"}});
  const std::vector<KernelFigure> olds = figures_of(before ? *before : GpuKernel{}),
                                  news = figures_of(after ? *after : GpuKernel{});
  for (size_t i = 0; i < olds.size(); ++i) {
    if (olds[i].cell.text == "-" && news[i].cell.text == "-") continue;
    const std::string ratio = olds[i].count == 0 || news[i].count == 0 ? ""
                              : olds[i].count == news[i].count         ? "="
                                                               : format_number(news[i].count / olds[i].count);
    table.add_row({olds[i].name, before ? olds[i].cell : Cell(), after ? news[i].cell : Cell(), ratio});
  }
  return table;
}

// Of findings or errors, the kinds that went, stayed and came.
template <class Item>
void add_kinds(Section& section, const std::vector<Item>& before, const std::vector<Item>& after) {
  std::vector<std::string> gone, kept, come;
  const auto note = [](std::vector<std::string>& kinds, const Item& item) {
    if (std::ranges::count(kinds, name_of(item.kind)) == 0) kinds.emplace_back(name_of(item.kind));
  };
  for (const Item& item : before)
    note(std::ranges::count(after, item.kind, &Item::kind) > 0 ? kept : gone, item);
  for (const Item& item : after) {
    if (std::ranges::count(before, item.kind, &Item::kind) == 0) note(come, item);
  }
  const auto say = [&](const char* lead, const std::vector<std::string>& kinds, Tone tone) {
    if (!kinds.empty()) section.parts.emplace_back(Paragraph{lead + join_words(kinds, "and"), tone});
  };
  say("no longer found: ", gone, Tone::good);
  say("still found: ", kept, Tone::warning);
  say("newly found: ", come, Tone::bad);
}

Section kernel_change(size_t number, const GpuKernel* before, const GpuKernel* after) {
  const std::string name = function_label((after ? after : before)->name, 40);
  const std::string fate = !before                       ? ", which is new"
                           : !after                      ? ", which is gone"
                           : before->name != after->name ? ", which was " + function_label(before->name, 40)
                                                         : "";
  Section section{fmt::format("[{}] {}{}", number, name, fate), {figure_table(before, after)}};
  const std::vector<GpuFinding> none;
  add_kinds(section, before ? before->findings : none, after ? after->findings : none);
  return section;
}

}  // namespace

Document change_document(const compare::GpuComparison& comparison) {
  constexpr size_t most_kernels = 20;
  const auto& [before, after] = comparison.reports;
  Document document{"Two CUDA programs, by their counts",
                    {"Old: " + kernel_title(before), "New: " + kernel_title(after),
                     "Counts are at the level of PTX, bounds are modelled, and nothing is timed."}};
  for (const auto& pair :
       std::span(comparison.kernels).first(std::min(comparison.kernels.size(), most_kernels)))
    document.sections.push_back(
        kernel_change(document.sections.size() + 1, comparison.kernel(pair, 0), comparison.kernel(pair, 1)));
  if (comparison.kernels.empty()) document.sections.push_back({"", {Paragraph{"No kernel ran in either."}}});
  if (comparison.kernels.size() > most_kernels)
    document.notes.push_back(fmt::format("The first {} of {} kernels are shown; --json has all.",
                                         most_kernels, comparison.kernels.size()));
  if (!before.findings.empty() || !after.findings.empty())
    add_kinds(document.sections.emplace_back(Section{"Copies"}), before.findings, after.findings);
  if (!before.errors.empty() || !after.errors.empty())
    add_kinds(document.sections.emplace_back(Section{"Errors"}), before.errors, after.errors);
  return document;
}

}  // namespace rafter::report
