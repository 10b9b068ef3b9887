#include "probe/nominal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/units.hpp"

namespace rafter::probe {
namespace {

NominalFigure clock_figure(const Firmware& firmware, const DataSheet& sheet) {
  if (sheet.clock_ghz) return {sheet.clock_ghz, "given"};
  return {firmware.clock_ghz, firmware.clock_ghz ? "SMBIOS" : firmware.no_figure_reason};
}

NominalFigure peak_figure(const Machine& machine, std::optional<double> clock_ghz, const DataSheet& sheet) {
  if (sheet.fp64_gflops) return {sheet.fp64_gflops, "given"};
  if (!sheet.fp64_flops_per_cycle) return {std::nullopt, "only a data sheet states it"};
  if (!clock_ghz) throw UserError("the nominal peak needs a nominal clock too", "add --nominal-clock GHZ");
  const int cores = std::min(machine.grant.cores, machine.threads);
  return {*clock_ghz * *sheet.fp64_flops_per_cycle * cores,
          fmt::format("{:g} GHz x {:g} FLOP/cycle x {}", *clock_ghz, *sheet.fp64_flops_per_cycle,
                      format_plural(cores, "core"))};
}

NominalFigure sum_of(const std::vector<MemoryChannel>& channels, const std::string& source) {
  double gbytes_per_s = 0;
  for (const auto& [data_bits, megatransfers_per_s] : channels)
    gbytes_per_s += megatransfers_per_s * data_bits / 8 / 1000;
  return {gbytes_per_s,
          fmt::format("{:g} MT/s x {} bits x {}{}", channels.front().megatransfers_per_s,
                      channels.front().data_bits, format_plural(channels.size(), "channel"), source)};
}

NominalFigure firmware_bandwidth(const Machine& machine, const Firmware& firmware) {
  if (firmware.channels.empty()) return {std::nullopt, firmware.no_figure_reason};
  NominalFigure figure = sum_of(
      firmware.channels, firmware.channels_are_named ? " (SMBIOS)" : " (SMBIOS; a channel for each module)");
  const auto exceeds = [&](const MemoryRoof& roof) {
    return roof.level == Level::dram && roof.gbytes_per_s > *figure.value;
  };
  if (std::ranges::any_of(machine.memory, exceeds))
    return {std::nullopt, "SMBIOS states less than was measured"};
  return figure;
}

NominalFigure bandwidth_figure(const Machine& machine, const Firmware& firmware, const DataSheet& sheet) {
  if (sheet.dram_gbytes_per_s) return {sheet.dram_gbytes_per_s, "given"};
  if (!sheet.channels && !sheet.megatransfers_per_s) return firmware_bandwidth(machine, firmware);
  std::vector<MemoryChannel> channels = firmware.channels;
  if (channels.empty() && !(sheet.channels && sheet.megatransfers_per_s)) {
    throw UserError("the nominal bandwidth needs both a transfer rate and a number of channels",
                    sheet.channels ? "add --nominal-transfers MT/S" : "add --nominal-channels N");
  }
  constexpr int most_channels = 4096;
  if (sheet.channels > most_channels) {
    throw UserError(fmt::format("no machine has {} memory channels", *sheet.channels),
                    "check --nominal-channels");
  }
  if (sheet.channels)
    channels.assign(*sheet.channels, {64, channels.empty() ? 0 : channels.front().megatransfers_per_s});
  for (MemoryChannel& channel : channels) {
    channel.megatransfers_per_s = sheet.megatransfers_per_s.value_or(channel.megatransfers_per_s);
  }
  return sum_of(channels, "");
}

}  // namespace

Nominal nominal_figures(const Machine& machine, const Firmware& firmware, const DataSheet& sheet) {
  const NominalFigure clock = clock_figure(firmware, sheet);
  return {clock, peak_figure(machine, clock.value, sheet), bandwidth_figure(machine, firmware, sheet)};
}

}  // namespace rafter::probe
