#include "profile/binary/module.hpp"

#include <sys/auxv.h>
#include <sys/stat.h>

namespace rafter::profile {
namespace {

// The kernel gives every process the same image, so Rafter's own stands for the program's.
std::unique_ptr<ElfImage> own_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (!header) return nullptr;
  const size_t size = header->e_shoff + header->e_shnum * header->e_shentsize;
  return ElfImage::copy_of({reinterpret_cast<const uint8_t*>(header), size});
}

}  // namespace

Module::Module(std::string path, std::unique_ptr<ElfImage> image)
    : path_(std::move(path)), image_(std::move(image)), frame_rules_(*image_) {}

const ElfImage* Module::debug_file() {
  if (!debug_file_) debug_file_ = find_debug_file(*image_, path_);
  return debug_file_->get();
}

const Symbols& Module::symbols() {
  if (!symbols_) symbols_.emplace(*image_, debug_file());
  return *symbols_;
}

DebugInfo& Module::debug_info() {
  if (!debug_info_) debug_info_.emplace(debug_file() ? *debug_file() : *image_);
  return *debug_info_;
}

const std::vector<UnwindEntry>& Module::unwind_entries() {
  if (!unwind_entries_) unwind_entries_ = read_unwind_entries(*image_);
  return *unwind_entries_;
}

const UnwindEntry* Module::unwind_entry_at(uint64_t address) {
  return find_containing(unwind_entries(), address, &UnwindEntry::range);
}

const std::vector<AddressRange>& Module::declared_functions() {
  if (declared_functions_) return *declared_functions_;
  std::vector<AddressRange> ranges;
  const auto declare = [&](AddressRange range) {
    const CodeSection* section = find_containing(image_->code_sections(), range.begin, &CodeSection::range);
    if (section && section->stub_bytes == 0 && range.size() != 0) {
      ranges.push_back({range.begin, std::min(range.end, section->range.end)});
    }
  };
  for (const UnwindEntry& entry : unwind_entries()) declare(entry.range);
  for (const Symbol& symbol : symbols().all()) declare(symbol.range);
  for (const auto& [range, stub_bytes] : image_->code_sections()) {
    for (uint64_t stub = range.begin; stub_bytes != 0 && stub + stub_bytes <= range.end; stub += stub_bytes) {
      ranges.push_back({stub, stub + stub_bytes});
    }
  }
  std::ranges::sort(ranges);

  // Assembly may describe one function by several unwind entries, or nest one symbol in another.
  auto& merged = declared_functions_.emplace();
  for (const AddressRange range : ranges) {
    if (!merged.empty() && range.begin < merged.back().end) {
      merged.back().end = std::max(merged.back().end, range.end);
    } else {
      merged.push_back(range);
    }
  }
  return merged;
}

std::optional<Extent> Module::extent_at(uint64_t address) {
  const auto& declared = declared_functions();
  if (const AddressRange* range = find_containing(declared, address)) return Extent{*range, true};
  const CodeSection* section = find_containing(image_->code_sections(), address, &CodeSection::range);
  if (!section) return std::nullopt;

  AddressRange gap = section->range;
  const auto next = std::ranges::upper_bound(declared, address, {}, &AddressRange::begin);
  if (next != declared.end()) gap.end = std::min(gap.end, next->begin);
  if (next != declared.begin()) gap.begin = std::max(gap.begin, std::prev(next)->end);
  for (const Symbol& unsized : symbols().starting_in(gap)) {
    if (unsized.range.begin <= address) gap.begin = unsized.range.begin;
    if (unsized.range.begin > address) gap.end = std::min(gap.end, unsized.range.begin);
  }
  return Extent{gap, false};
}

Module* ModuleSet::open(const std::string& path, const std::string& readable_path) {
  const std::string& source = readable_path.empty() ? path : readable_path;
  const bool is_vdso = path == Module::vdso_path;
  struct stat file{};
  if (!is_vdso && (!path.starts_with('/') || stat(source.c_str(), &file) != 0)) return nullptr;
  const auto [place, is_new] =
      by_file_.try_emplace(FileIdentity(file.st_dev, file.st_ino, file.st_mtim.tv_sec, file.st_mtim.tv_nsec));
  if (is_new) place->second = adopt(path, is_vdso ? own_vdso() : ElfImage::open(source));
  return place->second;
}

std::vector<Module*> ModuleSet::all() const {
  std::vector<Module*> modules;
  for (const auto& module : modules_) modules.push_back(module.get());
  return modules;
}

Module* ModuleSet::adopt(const std::string& path, std::unique_ptr<ElfImage> image) {
  if (!image) return nullptr;
  // A script may build or unpack the same program anew for each run.
  for (const auto& known : modules_) {
    const ElfImage& other = known->image();
    if (!image->build_id().empty() && other.build_id() == image->build_id() &&
        other.file_bytes() == image->file_bytes()) {
      return known.get();
    }
  }
  return modules_.emplace_back(std::make_unique<Module>(path, std::move(image))).get();
}

}  // namespace rafter::profile
