#include "profile/counting/code_placement.hpp"

namespace rafter::profile {

std::optional<uint64_t> free_place_near(AddressRange module, uint64_t bytes,
                                        std::span<const Mapping> mappings) {
  constexpr uint64_t lowest_address = 1 << 16;   // vm.mmap_min_addr
  constexpr uint64_t reach = 2000ULL << 20;      // of a 32-bit displacement, with a margin
  constexpr uint64_t room_to_grow = 1ULL << 30;  // malloc turns to mmap if the heap gets that far
  std::optional<uint64_t> below, above;
  uint64_t free_from = lowest_address;
  for (const Mapping& next : mappings) {
    const AddressRange gap{std::exchange(free_from, std::max(free_from, next.range.end)), next.range.begin};
    const uint64_t reserved = next.path == "[stack]" ? room_to_grow : 0;
    if (gap.end < gap.begin || gap.size() < bytes + reserved) continue;
    if (gap.end <= module.begin) {
      below = gap.end - reserved - bytes;
    } else if (!above) {
      above = std::min(gap.begin + room_to_grow, gap.end - reserved - bytes);
    }
  }
  if (below && module.begin - *below < reach) return below;
  if (above && *above + bytes - module.begin < reach) return above;
  return std::nullopt;
}

}  // namespace rafter::profile
