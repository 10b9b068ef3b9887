#include "profile/process/address_space.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/files.hpp"

namespace rafter::profile {

std::vector<Mapping> read_mappings(pid_t thread) {
  std::vector<Mapping> mappings;
  std::istringstream lines(try_read_file(fmt::format("/proc/{}/maps", thread)).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    Mapping& mapping = mappings.emplace_back();
    std::istringstream fields(line);
    std::string permissions, device, inode;
    char dash = 0;
    fields >> std::hex >> mapping.range.begin >> dash >> mapping.range.end >> permissions >>
        mapping.file_offset >> device >> inode >> std::ws;
    std::getline(fields, mapping.path);
    mapping.is_executable = permissions.find('x') != std::string::npos;
  }
  return mappings;
}

std::optional<LoadedModule> module_of(const Mapping& mapping, ModuleSet& modules) {
  Module* module = mapping.is_executable ? modules.open(mapping.path) : nullptr;
  const auto bias = module ? module->image().load_bias(mapping.range, mapping.file_offset) : std::nullopt;
  return bias ? std::optional(LoadedModule{module, *bias}) : std::nullopt;
}

void AddressSpace::add(Mapping mapping) {
  const AddressRange range = mapping.range;
  if (const Region* last = region_at(range.end - 1); last && last->mapping.range.end > range.end) {
    Region rest = *last;
    rest.mapping.file_offset += range.end - rest.mapping.range.begin;
    rest.mapping.range.begin = range.end;
    regions_[range.end] = std::move(rest);
  }
  if (Region* first = region_at(range.begin)) first->mapping.range.end = range.begin;
  regions_.erase(regions_.lower_bound(range.begin), regions_.lower_bound(range.end));
  regions_[range.begin] = {std::move(mapping)};
}

CodeAddress AddressSpace::resolve(uint64_t pc) {
  Region* region = region_at(pc);
  if (!region) return {};
  if (!std::exchange(region->is_opened, true)) region->loaded = module_of(region->mapping, *modules_);
  return region->loaded ? CodeAddress{region->loaded->module, pc - region->loaded->bias} : CodeAddress{};
}

AddressSpace::Region* AddressSpace::region_at(uint64_t pc) {
  const auto after = regions_.upper_bound(pc);
  if (after == regions_.begin()) return nullptr;
  Region& region = std::prev(after)->second;
  return region.mapping.range.contains(pc) ? &region : nullptr;
}

}  // namespace rafter::profile
