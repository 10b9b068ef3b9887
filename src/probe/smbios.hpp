#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rafter::probe {

struct MemoryChannel {
  int data_bits = 0;
  double megatransfers_per_s = 0;
};

// What the firmware states, which in a VM may be anything.
struct Firmware {
  std::optional<double> clock_ghz;
  std::vector<MemoryChannel> channels;  // those that hold a module
  bool channels_are_named = true;       // false: each module was taken to have a channel of its own
  std::string no_figure_reason = "SMBIOS does not state it";
};

// From the structure table of SMBIOS. A table that is cut short gives what it has up to there.
Firmware parse_smbios(std::string_view table);

Firmware read_firmware(const std::string& table_path = "/sys/firmware/dmi/tables/DMI");

}  // namespace rafter::probe
