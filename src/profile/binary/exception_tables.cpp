#include "profile/binary/exception_tables.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <unordered_map>

namespace rafter::profile {
namespace {

// Reads the DW_EH_PE encodings, for which libdw has no public call. Past a fault it yields zeros.
class EncodedReader {
 public:
  EncodedReader(std::span<const uint8_t> bytes, uint64_t address) : bytes_(bytes), address_(address) {}

  bool failed() const { return failed_; }
  uint64_t address() const { return address_; }

  template <class Value>
  Value fixed() {
    Value value{};
    failed_ |= bytes_.size() < sizeof value;
    if (failed_) return value;
    std::memcpy(&value, bytes_.data(), sizeof value);
    bytes_ = bytes_.subspan(sizeof value);
    address_ += sizeof value;
    return value;
  }

  uint64_t leb128(bool is_signed = false) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = fixed<uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte & 0x80) continue;
      return is_signed && (byte & 0x40) && shift < 57 ? value | ~uint64_t{0} << (shift + 7) : value;
    }
    failed_ = true;
    return 0;
  }

  uint64_t number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case DW_EH_PE_absptr:
      case DW_EH_PE_udata8:
      case DW_EH_PE_sdata8:
        return fixed<uint64_t>();
      case DW_EH_PE_udata4:
        return fixed<uint32_t>();
      case DW_EH_PE_sdata4:
        return fixed<int32_t>();
      case DW_EH_PE_udata2:
        return fixed<uint16_t>();
      case DW_EH_PE_sdata2:
        return fixed<int16_t>();
      case DW_EH_PE_uleb128:
        return leb128();
      case DW_EH_PE_sleb128:
        return leb128(true);
      default:
        failed_ = true;
        return 0;
    }
  }

  uint64_t pointer(uint8_t encoding) {
    const uint64_t here = address_;
    const uint64_t value = number(encoding);
    const int relative_to = encoding & 0x70;
    failed_ |= relative_to != DW_EH_PE_absptr && relative_to != DW_EH_PE_pcrel;
    return value != 0 && relative_to == DW_EH_PE_pcrel ? here + value : value;
  }

 private:
  std::span<const uint8_t> bytes_;
  uint64_t address_;
  bool failed_ = false;
};

// What a common information entry says about the entries that refer to it.
struct EntryFormat {
  uint8_t address_encoding = DW_EH_PE_absptr;
  uint8_t handler_encoding = DW_EH_PE_omit;
  bool is_signal_frame = false;
};

EntryFormat read_format(const Dwarf_CIE& common) {
  EntryFormat format;
  EncodedReader data({common.augmentation_data, common.augmentation_data_size}, 0);
  for (const char letter : std::string_view(common.augmentation)) {
    if (letter == 'R') format.address_encoding = data.fixed<uint8_t>();
    if (letter == 'L') format.handler_encoding = data.fixed<uint8_t>();
    if (letter == 'P') data.number(data.fixed<uint8_t>());
    if (letter == 'S') format.is_signal_frame = true;
  }
  return format;
}

std::optional<UnwindEntry> read_entry(EncodedReader data, const EntryFormat& format) {
  UnwindEntry entry{.is_signal_frame = format.is_signal_frame};
  entry.range.begin = data.pointer(format.address_encoding);
  entry.range.end = entry.range.begin + data.number(format.address_encoding);
  if (format.handler_encoding != DW_EH_PE_omit && data.leb128() != 0) {
    entry.handler_table = data.pointer(format.handler_encoding);
  }
  if (data.failed() || entry.range.begin == 0 || entry.range.end <= entry.range.begin) return std::nullopt;
  return entry;
}

}  // namespace

std::vector<UnwindEntry> read_unwind_entries(const ElfImage& image) {
  Elf_Scn* section = image.section_named(".eh_frame");
  GElf_Shdr header;
  Elf_Data* data = gelf_getshdr(section, &header) ? elf_rawdata(section, nullptr) : nullptr;
  if (!data) return {};
  const auto* identity = reinterpret_cast<const unsigned char*>(elf_getident(image.elf(), nullptr));
  const auto* section_start = static_cast<const uint8_t*>(data->d_buf);

  std::vector<UnwindEntry> entries;
  std::unordered_map<Dwarf_Off, EntryFormat> formats;
  Dwarf_CFI_Entry record;
  for (Dwarf_Off offset = 0, next = 0; dwarf_next_cfi(identity, data, true, offset, &next, &record) == 0;
       offset = next) {
    if (dwarf_cfi_cie_p(&record)) {
      formats[offset] = read_format(record.cie);
    } else if (const auto format = formats.find(record.fde.CIE_pointer); format != formats.end()) {
      const uint64_t address = header.sh_addr + (record.fde.start - section_start);
      if (auto entry = read_entry({{record.fde.start, record.fde.end}, address}, format->second)) {
        entries.push_back(*entry);
      }
    }
  }
  std::ranges::sort(entries, {}, &UnwindEntry::range);
  return entries;
}

std::optional<std::vector<LandingPad>> read_landing_pads(const ElfImage& image, const UnwindEntry& entry) {
  std::vector<LandingPad> pads;
  if (entry.handler_table == 0) return pads;
  EncodedReader data(image.bytes_from(entry.handler_table), entry.handler_table);
  uint64_t pad_base = entry.range.begin;
  if (const auto encoding = data.fixed<uint8_t>(); encoding != DW_EH_PE_omit)
    pad_base = data.pointer(encoding);
  if (data.fixed<uint8_t>() != DW_EH_PE_omit) data.leb128();  // the offset of the table of types
  const auto encoding = data.fixed<uint8_t>();
  const uint64_t table_bytes = data.leb128();
  for (const uint64_t end = data.address() + table_bytes; data.address() < end && !data.failed();) {
    const uint64_t begin = entry.range.begin + data.number(encoding);
    const uint64_t size = data.number(encoding);
    const uint64_t pad = data.number(encoding);
    data.leb128();  // the action
    if (pad != 0) pads.push_back({{begin, begin + size}, pad_base + pad});
  }
  if (data.failed()) return std::nullopt;
  return pads;
}

}  // namespace rafter::profile
