#include "report/gpu/kernel_text.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "report/gpu/bound_chart.hpp"
#include "report/gpu/count_cells.hpp"
#include "report/labels.hpp"
#include "schema/names.hpp"

namespace rafter::report {
namespace {

using terminal::Align;
using terminal::Table;
using terminal::Tone;

std::string extents_text(const Extents& extents) {
  return fmt::format("{}", fmt::join(extents.begin(),
                                     extents.begin() + (extents[2] > 1   ? 3
                                                        : extents[1] > 1 ? 2
                                                                         : 1),
                                     "x"));
}

std::string launch_sentence(const GpuKernel& kernel, const Launches& launches, const GpuProperties& gpu) {
  constexpr std::array limits{"a multiprocessor's threads", "a multiprocessor's blocks", "registers",
                              "shared memory"};
  const LaunchShape& shape = launches.shape;
  std::string text = fmt::format(
      "{} of {} block{} of {} thread{}",
      launches.count == 1 ? "1 launch" : fmt::format("{} launches", launches.count), extents_text(shape.grid),
      volume(shape.grid) == 1 ? "" : "s", extents_text(shape.block), volume(shape.block) == 1 ? "" : "s");
  if (const uint64_t shared = kernel.static_shared_bytes + shape.dynamic_shared_bytes; shared > 0)
    text += fmt::format(" and {} shared", format_size(shared));
  if (!launches.occupancy || !launches.fill)
    return text + ". The program has no machine code to take its registers from.";
  return text + fmt::format(
                    ", {} registers a thread. Occupancy {}, or {} on each multiprocessor, limited by {}. The "
                    "grid is {} waves, and reaches {} of {} multiprocessors.",
                    kernel.registers.value_or(0), format_share(launches.occupancy->share),
                    format_plural(launches.occupancy->blocks, "block"),
                    limits.at(static_cast<size_t>(launches.occupancy->limit)),
                    format_number(launches.fill->waves), launches.fill->busy_multiprocessors,
                    gpu.multiprocessors);
}

std::string work_sentence(const GpuKernel& kernel) {
  std::vector<std::string> flops;
  for (const auto& [count, precision] : {std::pair{kernel.counts.fp64_flops, "fp64"},
                                         {kernel.counts.fp32_flops, "fp32"},
                                         {kernel.counts.fp16_flops, "fp16"}}) {
    if (count > 0) flops.push_back(fmt::format("{} {}", count_text(count), precision));
  }
  std::string text = fmt::format("{} FLOPs; at least {} read from DRAM and {} written.",
                                 flops.empty() ? "No" : join_words(flops, "and"),
                                 format_count(static_cast<double>(kernel.dram_read_bytes), "B"),
                                 format_count(static_cast<double>(kernel.dram_written_bytes), "B"));
  if (!kernel.bound) return text;
  std::vector<std::string> rates;
  if (kernel.bound->gflops > 0) rates.push_back(format_number(kernel.bound->gflops) + " GFLOP/s");
  if (kernel.bound->dram_gbytes_per_s > 0)
    rates.push_back(format_number(kernel.bound->dram_gbytes_per_s) + " GB/s of DRAM");
  if (rates.empty()) return text;
  return text + fmt::format(" {} it to at most {}.",
                            kernel.bound->level == Level::l1 ? "L1 and shared memory bound"
                            : kernel.bound->level            ? "DRAM bounds"
                                                             : "The compute roof bounds",
                            join_words(rates, "and"));
}

Table kernel_table(const GpuReport& report, size_t most_kernels) {
  Table table({{"#"},
               {"Kernel", Align::left, true},
               {"Launches"},
               {"FLOPs"},
               {"Load s/r"},
               {"Store s/r"},
               {"Banks"},
               {"Lanes"},
               {"Occupancy"},
               {"Bound", Align::left}});
  for (size_t number = 0; const GpuKernel& kernel : report.kernels) {
    if (++number > most_kernels) break;
    const GpuCounts& counts = kernel.counts;
    table.add_row({std::to_string(number), function_label(kernel.name, 40), std::to_string(kernel.launches),
                   count_text(counts.flops()),
                   sectors_cell(counts.load_sectors, counts.fewest_load_sectors, counts.load_requests),
                   sectors_cell(counts.store_sectors, counts.fewest_store_sectors, counts.store_requests),
                   conflict_cell(counts), lanes_cell(counts), occupancy_text(kernel), bound_text(kernel)});
  }
  if (report.kernels.size() > most_kernels)
    table.add_remark(fmt::format("and {} more: see --json or --html", report.kernels.size() - most_kernels));
  return table;
}

void add_findings(Section& section, const std::vector<GpuFinding>& findings) {
  for (const GpuFinding& finding : findings)
    section.parts.emplace_back(
        Paragraph{fmt::format("{}: {}", name_of(finding.kind), finding.message), Tone::warning, "> "});
}

Section kernel_section(const GpuKernel& kernel, size_t number, const Machine& gpu) {
  constexpr size_t most_lines = 12;
  Section section{fmt::format("[{}] {}{}", number, function_label(kernel.name, 70),
                              kernel.place.file.empty() ? "" : " at " + kernel.place.label())};
  for (const std::string& sentence : kernel_sentences(kernel, gpu))
    section.parts.emplace_back(Paragraph{sentence});
  if (Table lines = line_table(kernel, most_lines); !lines.lines().empty())
    section.parts.emplace_back(std::move(lines));
  add_findings(section, kernel.findings);
  return section;
}

uint64_t weight_of(const GpuLine& line) {
  const GpuCounts& counts = line.counts;
  return counts.sectors() +
         4 * (counts.shared_wavefronts + counts.constant_passes + counts.divergent_branches) +
         32 * counts.barriers + (counts.flops() + counts.local_bytes + 31) / 32;
}

}  // namespace

std::string kernel_title(const GpuReport& report) {
  return fmt::format("{} on {}", fmt::join(report.command, " "), report.machine.name);
}

std::vector<std::string> kernel_summary(const GpuReport& report) {
  return {
      fmt::format("Executed without a GPU: counts are at the level of PTX, bounds are modelled on {} roofs, "
                  "and nothing is timed.{}",
                  report.machine.source ? "the data sheet's" : "its measured",
                  report.exit_status != 0 && report.errors.empty()
                      ? fmt::format(" The program ended with status {}.", report.exit_status)
                      : "")};
}

std::vector<std::string> kernel_sentences(const GpuKernel& kernel, const Machine& gpu) {
  std::vector<std::string> sentences;
  if (!kernel.shapes.empty()) sentences.push_back(launch_sentence(kernel, kernel.shapes.front(), *gpu.gpu));
  if (kernel.shapes.size() > 1)
    sentences.back() +=
        fmt::format(" It has {} more in other shapes.", kernel.launches - kernel.shapes.front().count);
  sentences.push_back(work_sentence(kernel));
  return sentences;
}

Table line_table(const GpuKernel& kernel, size_t most_lines) {
  std::vector<GpuLine> lines = kernel.lines;
  std::erase_if(lines, [](const GpuLine& line) { return weight_of(line) == 0; });
  const size_t left_out = lines.size() - std::min(lines.size(), most_lines);
  std::ranges::sort(lines, std::greater{}, weight_of);
  lines.resize(lines.size() - left_out);
  std::ranges::sort(lines, {}, &GpuLine::place);
  Table table({{"Line", Align::left, true},
               {"FLOPs"},
               {"Global"},
               {"Load s/r"},
               {"Store s/r"},
               {"Shared"},
               {"Banks"},
               {"Local"},
               {"Lanes"},
               {"Splits"},
               {"Barriers"},
               {"Atomics"}});
  for (const auto& [place, counts] : lines) {
    std::vector<terminal::Cell> cells{
        place.file.empty() ? "?" : place.label(),
        count_text(counts.flops()),
        count_text(counts.load_bytes + counts.store_bytes, "B"),
        sectors_cell(counts.load_sectors, counts.fewest_load_sectors, counts.load_requests),
        sectors_cell(counts.store_sectors, counts.fewest_store_sectors, counts.store_requests),
        count_text(counts.shared_bytes, "B"),
        conflict_cell(counts),
        count_text(counts.local_bytes, "B"),
        lanes_cell(counts),
        counts.divergent_branches > 0
            ? format_share(*GpuCounts::per(counts.divergent_branches, std::max<uint64_t>(counts.branches, 1)))
            : "-",
        count_text(counts.barriers),
        count_text(counts.atomics)};
    std::ranges::replace(cells, "-", terminal::Cell(), &terminal::Cell::text);
    table.add_row(cells);
  }
  if (left_out > 0)
    table.add_remark(fmt::format("and {} with less to show: see --json or --html",
                                 format_plural(static_cast<double>(left_out), "line")));
  return table;
}

Section error_section(const std::vector<GpuError>& errors) {
  Section section{format_plural(static_cast<double>(errors.size()), "error")};
  for (const GpuError& error : errors) {
    section.parts.emplace_back(
        Paragraph{fmt::format("{}{}: {}{}", name_of(error.kind),
                              error.kernel ? " in " + function_label(*error.kernel, 40) : "", error.message,
                              error.count > 1 ? fmt::format(" It happened {} times.", error.count) : ""),
                  Tone::bad, "! "});
  }
  return section;
}

Section copy_section(const GpuReport& report) {
  Table table({{"Line", Align::left, true},
               {"Direction", Align::left},
               {"Calls"},
               {"Bytes"},
               {"Host memory", Align::left},
               {"Could overlap a kernel", Align::left}});
  for (const GpuCopies& copies : report.copies) {
    const bool is_within = copies.direction == CopyDirection::within_device;
    const std::string overlap = copies.overlapping_calls == copies.calls ? "yes"
                                : copies.overlapping_calls > 0
                                    ? fmt::format("{} of them", copies.overlapping_calls)
                                : !copies.is_pinned && !is_within ? "no: pageable"
                                : copies.is_async                 ? "no: in order with all"
                                                                  : "no: synchronous";
    table.add_row({copies.place.file.empty() ? "?" : copies.place.label(), name_of(copies.direction),
                   std::to_string(copies.calls), count_text(copies.bytes, "B"),
                   is_within          ? ""
                   : copies.is_pinned ? "pinned"
                                      : "pageable",
                   overlap});
  }
  Section section{"Copies", {table}};
  add_findings(section, report.findings);
  return section;
}

std::string about_counts() {
  return "s/r is 32-byte sectors for each request of a warp: 4 for consecutive floats. Banks is the worst "
         "conflict in shared memory, Lanes the share of a warp's lanes that were "
         "active, and Splits the share of branches at which it diverged. DRAM's bytes are each launch's "
         "distinct sectors; data that stays in L2 between launches can beat that bound.";
}

Document kernel_document(const GpuReport& report) {
  constexpr size_t most_kernels = 20;
  Document document{kernel_title(report),
                    kernel_summary(report),
                    {},
                    report.notes,
                    std::make_shared<std::vector<Loop>>(rows_at_bounds(report))};
  const size_t shown = std::min(report.kernels.size(), most_kernels);
  if (shown == 0) {
    document.sections.push_back({"", {Paragraph{"No kernel ran."}}});
  } else {
    document.sections.push_back(
        {"", {kernel_table(report, most_kernels), Paragraph{about_counts(), Tone::faint}}});
  }
  if (Chart chart = bound_chart(std::span(*document.plotted).first(shown), report.machine);
      !chart.points.empty())
    document.sections.push_back({"", {std::move(chart)}});
  for (size_t index = 0; index < shown; ++index)
    document.sections.push_back(kernel_section(report.kernels[index], index + 1, report.machine));
  if (!report.copies.empty()) document.sections.push_back(copy_section(report));
  if (!report.errors.empty()) document.sections.push_back(error_section(report.errors));
  return document;
}

}  // namespace rafter::report
