#pragma once

#include <gelf.h>

#include <cstring>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/binary/address_range.hpp"

namespace rafter::profile {

struct CodeSection {
  AddressRange range;
  uint64_t stub_bytes = 0;  // the size of each entry, if this is a procedure linkage table
};

// An executable or library as its file holds it. Addresses are the file's own, before loading.
class ElfImage {
 public:
  // Null if it cannot be read or is no 64-bit ELF image.
  static std::unique_ptr<ElfImage> open(const std::filesystem::path& path);
  static std::unique_ptr<ElfImage> copy_of(std::span<const uint8_t> image);

  Elf* elf() const { return elf_.get(); }
  uint64_t file_bytes() const { return file_.size(); }
  const std::string& build_id() const { return build_id_; }
  const std::vector<CodeSection>& code_sections() const { return code_sections_; }
  AddressRange loaded_range() const;
  bool is_position_independent() const { return position_independent_; }
  bool has_text_relocations() const { return text_relocations_; }

  // From the address to the end of its segment; empty if the file holds nothing for it.
  std::span<const uint8_t> bytes_from(uint64_t address) const;
  std::span<const uint8_t> bytes_of(AddressRange range) const;
  template <class Value>
  std::optional<Value> read(uint64_t address) const {
    const auto bytes = bytes_from(address);
    if (bytes.size() < sizeof(Value)) return std::nullopt;
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
  // Gives back the memory that reading the range took.
  void release(AddressRange range) const;

  // What to add to this file's addresses, given one executable mapping of it.
  std::optional<uint64_t> load_bias(AddressRange mapped, uint64_t file_offset) const;

  // The address that a pointer in the data will hold, if it points into this module.
  std::optional<uint64_t> pointer_at(uint64_t address) const;
  // The symbol that the loader will put in a slot of the global offset table; empty if none.
  std::string_view import_at(uint64_t address) const;

  Elf_Scn* section_named(std::string_view name) const;

 private:
  struct Relocation {
    uint64_t address = 0;
    uint64_t addend = 0;
    const char* symbol = nullptr;
  };

  ElfImage() = default;
  bool read_headers();
  void read_segments();
  void read_sections();
  const Relocation* relocation_at(uint64_t address) const;
  void read_relocations(Elf_Scn* section, const GElf_Shdr& header) const;

  std::vector<uint8_t> owned_bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::span<const uint8_t> file_;
  std::vector<GElf_Phdr> segments_;
  std::vector<CodeSection> code_sections_;
  std::string build_id_;
  bool position_independent_ = false;
  bool text_relocations_ = false;
  mutable std::optional<std::vector<Relocation>> relocations_;
};

template <class Visit>
void for_each_section(Elf* elf, Visit visit) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section; section = elf_nextscn(elf, section)) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header)) continue;
    const char* name = elf_strptr(elf, names, header.sh_name);
    visit(section, header, std::string_view(name ? name : ""));
  }
}

}  // namespace rafter::profile
