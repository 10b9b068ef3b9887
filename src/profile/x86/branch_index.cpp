#include "profile/x86/branch_index.hpp"

#include "profile/x86/assembler.hpp"

namespace rafter::profile::x86 {

BranchIndex::BranchIndex(Module& module) : module_(module), base_(module.image().loaded_range().begin) {
  // In pieces, so that a library of 100 MB never is in memory at once.
  constexpr uint64_t piece_bytes = 4 << 20;
  for (const CodeSection& section : module.image().code_sections()) {
    for (uint64_t begin = section.range.begin; begin < section.range.end; begin += piece_bytes) {
      const AddressRange piece{begin, std::min(begin + piece_bytes, section.range.end)};
      scan(piece);
      if (piece.size() == piece_bytes) module.image().release(piece);
    }
  }
  std::ranges::sort(branches_, {}, &Branch::target);
}

void BranchIndex::scan(AddressRange range) {
  const auto& declared = module_.declared_functions();
  const auto bytes = module_.image().bytes_from(range.begin);
  for (size_t i = 0; i < range.size() && i + 6 <= bytes.size(); ++i) {
    const bool is_conditional = bytes[i] == escape_opcode && (bytes[i + 1] & 0xf0) == 0x80;
    if (bytes[i] != call_opcode && bytes[i] != near_jump_opcode && !is_conditional) continue;
    const size_t size = is_conditional ? 6 : 5;
    int32_t displacement = 0;
    std::memcpy(&displacement, &bytes[i + size - 4], sizeof displacement);
    const uint64_t source = range.begin + i;
    const uint64_t target = source + size + displacement;
    if (!find_containing(module_.image().code_sections(), target, &CodeSection::range)) continue;
    const AddressRange* function = find_containing(declared, target);
    if (function && (function->begin == target || (function->contains(source) && bytes[i] != call_opcode)))
      continue;
    branches_.push_back({static_cast<uint32_t>(target - base_), static_cast<uint32_t>(source - base_)});
  }
}

std::vector<BranchIndex::Found> BranchIndex::into(AddressRange range) const {
  std::vector<Found> found;
  for (auto branch = std::ranges::lower_bound(branches_, range.begin - base_, {}, &Branch::target);
       branch != branches_.end() && base_ + branch->target < range.end; ++branch) {
    const uint64_t source = base_ + branch->source;
    found.push_back({source, base_ + branch->target, module_.image().read<uint8_t>(source) == call_opcode});
  }
  return found;
}

}  // namespace rafter::profile::x86
