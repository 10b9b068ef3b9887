#include "profile/binary/elf_image.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "base/file_descriptor.hpp"

namespace rafter::profile {
namespace {

uint64_t page_floor(uint64_t address) { return address & ~(static_cast<uint64_t>(getpagesize()) - 1); }

bool asks_for_text_relocations(std::span<const uint8_t> dynamic) {
  for (; dynamic.size() >= sizeof(Elf64_Dyn); dynamic = dynamic.subspan(sizeof(Elf64_Dyn))) {
    Elf64_Dyn entry;
    std::memcpy(&entry, dynamic.data(), sizeof entry);
    if (entry.d_tag == DT_TEXTREL || (entry.d_tag == DT_FLAGS && (entry.d_un.d_val & DF_TEXTREL)))
      return true;
  }
  return false;
}

uint64_t stub_bytes(std::string_view name, const GElf_Shdr& header) {
  if (!name.starts_with(".plt") && name != ".iplt") return 0;
  if (header.sh_entsize != 0) return header.sh_entsize;
  return header.sh_addralign >= 16 ? 16 : 8;
}

}  // namespace

std::unique_ptr<ElfImage> ElfImage::open(const std::filesystem::path& path) {
  elf_version(EV_CURRENT);
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return nullptr;
  std::unique_ptr<ElfImage> image(new ElfImage);
  image->elf_.reset(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
  if (!image->elf_ || elf_cntl(image->elf(), ELF_C_FDREAD) != 0 || !image->read_headers()) return nullptr;
  return image;
}

std::unique_ptr<ElfImage> ElfImage::copy_of(std::span<const uint8_t> bytes) {
  elf_version(EV_CURRENT);
  std::unique_ptr<ElfImage> image(new ElfImage);
  image->owned_bytes_.assign(bytes.begin(), bytes.end());
  image->elf_.reset(elf_memory(reinterpret_cast<char*>(image->owned_bytes_.data()), bytes.size()));
  if (!image->elf_ || !image->read_headers()) return nullptr;
  return image;
}

bool ElfImage::read_headers() {
  GElf_Ehdr header;
  if (gelf_getclass(elf()) != ELFCLASS64 || !gelf_getehdr(elf(), &header)) return false;
  position_independent_ = header.e_type == ET_DYN;
  size_t size = 0;
  const char* raw = elf_rawfile(elf(), &size);
  if (!raw) return false;
  file_ = {reinterpret_cast<const uint8_t*>(raw), size};

  const void* id = nullptr;
  if (const ssize_t length = dwelf_elf_gnu_build_id(elf(), &id); length > 0) {
    build_id_ = fmt::format("{:02x}", fmt::join(std::span(static_cast<const uint8_t*>(id), length), ""));
  }
  read_segments();
  read_sections();
  return !segments_.empty();
}

void ElfImage::read_segments() {
  size_t count = 0;
  elf_getphdrnum(elf(), &count);
  for (size_t i = 0; i < count; ++i) {
    GElf_Phdr segment;
    if (!gelf_getphdr(elf(), static_cast<int>(i), &segment)) continue;
    // A separate debug file keeps the headers of segments whose bytes it lacks.
    segment.p_offset = std::min<uint64_t>(segment.p_offset, file_.size());
    segment.p_filesz = std::min<uint64_t>(segment.p_filesz, file_.size() - segment.p_offset);
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
    if (segment.p_type == PT_DYNAMIC) {
      text_relocations_ = asks_for_text_relocations(file_.subspan(segment.p_offset, segment.p_filesz));
    }
  }
}

void ElfImage::read_sections() {
  for_each_section(elf(), [&](Elf_Scn*, const GElf_Shdr& header, std::string_view name) {
    const AddressRange range{header.sh_addr, header.sh_addr + header.sh_size};
    if ((header.sh_flags & SHF_EXECINSTR) && !bytes_of(range).empty()) {
      code_sections_.push_back({range, stub_bytes(name, header)});
    }
  });
  if (code_sections_.empty()) {
    for (const GElf_Phdr& segment : segments_) {
      if (segment.p_flags & PF_X)
        code_sections_.push_back({{segment.p_vaddr, segment.p_vaddr + segment.p_filesz}});
    }
  }
  std::ranges::sort(code_sections_, {}, &CodeSection::range);
}

AddressRange ElfImage::loaded_range() const {
  return {page_floor(segments_.front().p_vaddr), segments_.back().p_vaddr + segments_.back().p_memsz};
}

std::span<const uint8_t> ElfImage::bytes_from(uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t offset = address - segment.p_vaddr;
    if (offset < segment.p_filesz) return file_.subspan(segment.p_offset + offset, segment.p_filesz - offset);
  }
  return {};
}

std::span<const uint8_t> ElfImage::bytes_of(AddressRange range) const {
  const auto bytes = bytes_from(range.begin);
  return bytes.size() < range.size() ? std::span<const uint8_t>{} : bytes.first(range.size());
}

void ElfImage::release(AddressRange range) const {
  const auto bytes = bytes_of(range);
  if (!owned_bytes_.empty() || bytes.empty()) return;
  const auto begin = reinterpret_cast<uint64_t>(bytes.data());
  madvise(reinterpret_cast<void*>(page_floor(begin)), page_floor(bytes.size()), MADV_DONTNEED);
}

std::optional<uint64_t> ElfImage::load_bias(AddressRange mapped, uint64_t file_offset) const {
  for (const GElf_Phdr& segment : segments_) {
    const AddressRange in_file{page_floor(segment.p_offset), segment.p_offset + segment.p_filesz};
    if ((segment.p_flags & PF_X) && in_file.begin < file_offset + mapped.size() &&
        file_offset < in_file.end) {
      return mapped.begin - file_offset + segment.p_offset - segment.p_vaddr;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> ElfImage::pointer_at(uint64_t address) const {
  const Relocation* relocation = relocation_at(address);
  if (!relocation) return read<uint64_t>(address);
  return relocation->symbol ? std::nullopt : std::optional(relocation->addend);
}

std::string_view ElfImage::import_at(uint64_t address) const {
  const Relocation* relocation = relocation_at(address);
  return relocation && relocation->symbol ? relocation->symbol : "";
}

Elf_Scn* ElfImage::section_named(std::string_view name) const {
  Elf_Scn* found = nullptr;
  for_each_section(elf(), [&](Elf_Scn* section, const GElf_Shdr& header, std::string_view its_name) {
    if (its_name == name && header.sh_type != SHT_NOBITS) found = section;
  });
  return found;
}

const ElfImage::Relocation* ElfImage::relocation_at(uint64_t address) const {
  if (!relocations_) {
    relocations_.emplace();
    for_each_section(elf(), [&](Elf_Scn* section, const GElf_Shdr& header, std::string_view) {
      if (header.sh_type == SHT_RELA && (header.sh_flags & SHF_ALLOC)) read_relocations(section, header);
    });
    std::ranges::sort(*relocations_, {}, &Relocation::address);
  }
  const auto found = std::ranges::lower_bound(*relocations_, address, {}, &Relocation::address);
  return found != relocations_->end() && found->address == address ? &*found : nullptr;
}

void ElfImage::read_relocations(Elf_Scn* section, const GElf_Shdr& header) const {
  Elf_Scn* symbol_section = elf_getscn(elf(), header.sh_link);
  GElf_Shdr symbol_header{};
  Elf_Data* symbols =
      gelf_getshdr(symbol_section, &symbol_header) ? elf_getdata(symbol_section, nullptr) : nullptr;
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Rela entry;
  for (int i = 0; gelf_getrela(data, i, &entry); ++i) {
    Relocation relocation{entry.r_offset, static_cast<uint64_t>(entry.r_addend)};
    GElf_Sym symbol;
    if (const int index = GELF_R_SYM(entry.r_info); index != 0 && gelf_getsym(symbols, index, &symbol)) {
      relocation.symbol = elf_strptr(elf(), symbol_header.sh_link, symbol.st_name);
    }
    relocations_->push_back(relocation);
  }
}

}  // namespace rafter::profile
