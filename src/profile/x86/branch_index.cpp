#include "profile/x86/branch_index.hpp"

#include <emmintrin.h>

#include <bit>

#include "profile/x86/assembler.hpp"

namespace rafter::profile::x86 {

namespace {

// A bit for each of 16 bytes that could begin one. A BLAS library has 30 MB of code, and its kernels go
// uncounted until this is done.
unsigned possible_branches(std::span<const uint8_t> bytes) {
  if (bytes.size() <= sizeof(__m128i)) {
    unsigned found = 0;
    for (size_t i = 0; i < bytes.size(); ++i)
      found |= unsigned{bytes[i] == call_opcode || bytes[i] == near_jump_opcode || bytes[i] == escape_opcode}
               << i;
    return found;
  }
  const auto matching = [&](size_t offset, uint8_t mask, uint8_t value) {
    const __m128i loaded = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&bytes[offset]));
    const __m128i masked = _mm_and_si128(loaded, _mm_set1_epi8(static_cast<char>(mask)));
    return static_cast<unsigned>(
        _mm_movemask_epi8(_mm_cmpeq_epi8(masked, _mm_set1_epi8(static_cast<char>(value)))));
  };
  return matching(0, 0xfe, call_opcode) | (matching(0, 0xff, escape_opcode) & matching(1, 0xf0, 0x80));
}

}  // namespace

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
  const auto bytes = module_.image().bytes_from(range.begin);
  const auto& sections = module_.image().code_sections();
  const AddressRange code{sections.front().range.begin, sections.back().range.end};
  const auto& declared = module_.declared_functions();
  auto around = std::ranges::upper_bound(declared, range.begin, {}, &AddressRange::end);
  const auto consider = [&](size_t i) {
    const size_t size = bytes[i] == escape_opcode ? 6 : 5;
    if (i >= range.size() || i + size > bytes.size() || (size == 6 && (bytes[i + 1] & 0xf0) != 0x80)) return;
    int32_t displacement = 0;
    std::memcpy(&displacement, &bytes[i + size - 4], sizeof displacement);
    const uint64_t source = range.begin + i;
    const uint64_t target = source + size + displacement;
    if (!code.contains(target)) return;
    while (around != declared.end() && around->end <= source) ++around;
    if (bytes[i] != call_opcode && around != declared.end() && around->contains(source) &&
        around->contains(target))
      return;
    const AddressRange* function = find_containing(declared, target);
    if ((function && function->begin == target) || !find_containing(sections, target, &CodeSection::range))
      return;
    branches_.push_back({static_cast<uint32_t>(target - base_), static_cast<uint32_t>(source - base_)});
  };
  for (size_t i = 0; i < std::min<size_t>(range.size(), bytes.size()); i += sizeof(__m128i)) {
    for (unsigned found = possible_branches(bytes.subspan(i)); found != 0; found &= found - 1)
      consider(i + std::countr_zero(found));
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
