#include "profile/windows/placed_detours.hpp"

namespace rafter::profile {
namespace {

std::span<const uint8_t> original_of(const PlacedDetour& placed, const x86::Patch& patch) {
  return placed.detour->function->module->image().bytes_of(
      {patch.address, patch.address + patch.bytes.size()});
}

}  // namespace

bool PlacedDetour::is_original_in(const ProcessMemory& memory) const {
  return std::ranges::all_of(patches, [&](const x86::Patch& patch) {
    return memory.holds(patch.address + bias, original_of(*this, patch));
  });
}

bool PlacedDetour::is_patched_in(const ProcessMemory& memory) const {
  return std::ranges::all_of(
      patches, [&](const x86::Patch& patch) { return memory.holds(patch.address + bias, patch.bytes); });
}

bool PlacedDetour::patch(const ProcessMemory& memory) const {
  return std::ranges::all_of(
      patches, [&](const x86::Patch& patch) { return memory.write(patch.address + bias, patch.bytes); });
}

bool PlacedDetour::restore(const ProcessMemory& memory) const {
  bool is_whole = true;
  for (const x86::Patch& patch : patches)
    is_whole &= memory.write(patch.address + bias, original_of(*this, patch));
  return is_whole;
}

bool PlacedDetour::overwrites(uint64_t pc) const {
  return std::ranges::any_of(
      patches, [&](const x86::Patch& patch) { return pc - bias - patch.address < patch.bytes.size(); });
}

std::variant<uint64_t, std::string> PlacedDetours::place(const x86::Detour& detour, uint64_t bias,
                                                         const ProcessMemory& memory, Foothold& foothold,
                                                         std::optional<pid_t> caller) {
  if (const auto known = addresses_.find({&detour, bias}); known != addresses_.end()) return known->second;
  const LoadedModule loaded{detour.function->module, bias};
  const uint64_t bytes =
      (detour.code.bytes.size() + x86::copy_alignment - 1) & ~uint64_t{x86::copy_alignment - 1};
  AddressRange& room = free_room_[loaded];
  if (room.size() < bytes) {
    constexpr uint64_t usual_bytes = 256 << 10;
    const auto mapped =
        caller ? foothold.map_code_near(*caller, loaded, std::max(bytes, usual_bytes)) : std::nullopt;
    if (!mapped) return no_room_reason;
    room = *mapped;
  }
  auto linked = detour.link(room.begin - bias);
  if (!linked) return out_of_reach_reason;
  if (!memory.write(room.begin, linked->code)) return unwritable_reason;
  const uint64_t address = std::exchange(room.begin, room.begin + bytes);
  by_address_[address] = {&detour, bias, address, std::move(linked->patches)};
  return addresses_[{&detour, bias}] = address;
}

const PlacedDetour* PlacedDetours::holding(uint64_t pc) const {
  const auto after = by_address_.upper_bound(pc);
  if (after == by_address_.begin()) return nullptr;
  const PlacedDetour& placed = std::prev(after)->second;
  return pc - placed.address < placed.detour->code.bytes.size() ? &placed : nullptr;
}

const PlacedDetour* PlacedDetours::overwriting(uint64_t pc) const {
  const auto found =
      std::ranges::find_if(by_address_, [&](const auto& placed) { return placed.second.overwrites(pc); });
  return found == by_address_.end() ? nullptr : &found->second;
}

}  // namespace rafter::profile
