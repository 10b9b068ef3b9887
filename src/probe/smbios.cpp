#include "probe/smbios.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdint>
#include <map>

#include "base/files.hpp"

namespace rafter::probe {
namespace {

// Types and offsets are those of the DMTF's SMBIOS specification, DSP0134.
constexpr uint32_t processor_type = 4;
constexpr uint32_t memory_device_type = 17;
constexpr uint32_t end_type = 127;
constexpr uint32_t unknown_word = 0xffff;

struct Structure {
  std::string_view fields;
  std::string_view strings;  // each ends with a zero byte

  // Little-endian. Zero, which means unknown, for a field that this version of the table lacks.
  uint32_t number(size_t offset, size_t bytes) const {
    if (offset + bytes > fields.size()) return 0;
    uint32_t value = 0;
    while (bytes-- > 0) value = value << 8 | static_cast<uint8_t>(fields[offset + bytes]);
    return value;
  }

  std::string text(size_t offset) const {
    std::string_view rest = strings;
    for (uint32_t index = number(offset, 1); index > 0 && !rest.empty(); --index) {
      const size_t end = rest.find('\0');
      if (index == 1) return std::string(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    }
    return "";
  }
};

std::vector<Structure> split_table(std::string_view table) {
  constexpr size_t header_bytes = 4;
  std::vector<Structure> structures;
  while (table.size() >= header_bytes && static_cast<uint8_t>(table[0]) != end_type) {
    const size_t length = static_cast<uint8_t>(table[1]);
    const size_t end = table.find(std::string_view("\0\0", 2), length);
    if (length < header_bytes || end == std::string_view::npos) break;
    structures.push_back({table.substr(0, length), table.substr(length, end + 1 - length)});
    table.remove_prefix(end + 2);
  }
  return structures;
}

// "P0 CHANNEL A" and "DIMM 1" give "P0 CHANNEL A"; "ChannelB-DIMM0" gives "CHANNELB".
std::optional<std::string> channel_name(const Structure& device) {
  constexpr size_t locator = 0x10;
  constexpr size_t bank_locator = 0x11;
  for (const size_t offset : {bank_locator, locator}) {
    std::string text = device.text(offset);
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
    const size_t word = text.find("CHANNEL");
    if (word == std::string::npos) continue;
    const size_t label = text.find_first_not_of(" _-", word + std::string_view("CHANNEL").size());
    return text.substr(0, text.find_first_of(" _-/", label));
  }
  return std::nullopt;
}

// Empty for an empty slot, and for flash or persistent memory.
std::optional<MemoryChannel> module_of(const Structure& device) {
  constexpr size_t data_width = 0x0a;
  constexpr size_t size = 0x0c;
  constexpr size_t type_detail = 0x13;
  constexpr size_t rated_speed = 0x15;
  constexpr size_t configured_speed = 0x20;
  constexpr uint32_t non_volatile = 1 << 12;
  if (device.number(size, 2) == 0 || (device.number(type_detail, 2) & non_volatile) != 0) return std::nullopt;
  const auto known_word = [&](size_t offset) { return device.number(offset, 2) % unknown_word; };
  const uint32_t speed =
      known_word(configured_speed) > 0 ? known_word(configured_speed) : known_word(rated_speed);
  return MemoryChannel{static_cast<int>(known_word(data_width)), static_cast<double>(speed)};
}

}  // namespace

Firmware parse_smbios(std::string_view table) {
  constexpr size_t current_speed = 0x16;
  Firmware firmware;
  std::map<std::string, MemoryChannel> channels;
  for (const Structure& structure : split_table(table)) {
    const uint32_t type = structure.number(0, 1);
    if (type == processor_type && structure.number(current_speed, 2) > 0) {
      firmware.clock_ghz = structure.number(current_speed, 2) / 1000.0;
    }
    if (const auto module = type == memory_device_type ? module_of(structure) : std::nullopt) {
      const std::optional<std::string> name = channel_name(structure);
      firmware.channels_are_named &= name.has_value();
      channels.emplace(name.value_or(std::to_string(channels.size())), *module);
    }
  }
  for (const auto& [name, channel] : channels) firmware.channels.push_back(channel);
  const auto is_vague = [](const MemoryChannel& channel) {
    return channel.data_bits * channel.megatransfers_per_s == 0;
  };
  if (std::ranges::any_of(firmware.channels, is_vague)) firmware.channels.clear();
  return firmware;
}

Firmware read_firmware(const std::string& table_path) {
  if (const std::optional<std::string> table = try_read_file(table_path)) return parse_smbios(*table);
  return {.no_figure_reason = errno == EACCES ? "only root may read SMBIOS" : "there is no SMBIOS table"};
}

}  // namespace rafter::probe
