#include "profile/x86/module_copy.hpp"

namespace rafter::profile::x86 {
namespace {

using Patches = std::vector<Patch>;
using CopiedEntries = std::map<uint64_t, uint64_t>;

Patches patches_for(const FunctionCopy& copy, const CopiedEntries& copied_entries) {
  Patches patches = unlinked_patches(copy);
  // Straight to the callee's copy: one jump fewer, and it works for a callee too short to hold a jump.
  for (const int index : copy.patches.calls_in_place) {
    const Instruction& call = copy.function.instructions[index];
    if (const auto callee = copied_entries.find(call.target); callee != copied_entries.end())
      write_displacement(bytes_at(patches, call.range().end - sizeof(int32_t)), call.range().end,
                         callee->second);
  }
  for (const auto& [entry, redirect] : copy.patches.redirects) {
    if (const auto jump = redirect.jump_address)
      write_displacement(bytes_at(patches, *jump + 1), *jump + near_jump_bytes, copied_entries.at(entry));
  }
  return patches;
}

}  // namespace

std::span<uint8_t> bytes_at(Patches& patches, uint64_t address) {
  for (Patch& patch : patches) {
    if (address - patch.address < patch.bytes.size())
      return std::span(patch.bytes).subspan(address - patch.address);
  }
  throw std::logic_error("a patch lies outside its function");
}

Patches unlinked_patches(const FunctionCopy& copy) {
  const Function& function = copy.function;
  Patches patches;
  for (const AddressRange range : copy.patches.ranges) {
    const auto original = function.module->image().bytes_of(range);
    patches.push_back({range.begin, {original.begin(), original.end()}});
  }
  for (int i = 0; i < std::ssize(function.instructions); ++i) {
    const Instruction& instruction = function.instructions[i];
    if (!copy.patches.calls_in_place.contains(i))
      std::fill_n(bytes_at(patches, instruction.address).begin(), instruction.size, trap_opcode);
  }
  for (const auto& [entry, redirect] : copy.patches.redirects) {
    if (!redirect.jump_address) continue;
    bytes_at(patches, *redirect.jump_address)[0] = near_jump_opcode;
    if (*redirect.jump_address == entry) continue;
    const auto short_jump = bytes_at(patches, entry);
    short_jump[0] = short_jump_opcode;
    short_jump[1] = static_cast<uint8_t>(*redirect.jump_address - (entry + short_jump_bytes));
  }
  return patches;
}

void ModuleCopy::add(FunctionCopy copy, size_t id) {
  for (const AddressRange range : copy.patches.ranges)
    patched_ranges_[range.begin] = {range.end, members_.size()};
  const uint64_t offset = std::exchange(bytes_, bytes_ + copy.code.bytes.size());
  members_.push_back({std::move(copy), offset, id});
}

const ModuleCopy::Member& ModuleCopy::member_at_offset(uint64_t offset) const {
  return *std::prev(std::ranges::upper_bound(members_, offset, {}, &Member::offset));
}

const ModuleCopy::Member* ModuleCopy::member_patched_at(uint64_t address) const {
  const auto after = patched_ranges_.upper_bound(address);
  if (after == patched_ranges_.begin()) return nullptr;
  const auto [end, member] = std::prev(after)->second;
  return address < end ? &members_[member] : nullptr;
}

bool ModuleCopy::can_reach(const Member& member, uint64_t code_address) {
  return std::ranges::all_of(member.copy.code.references, [&](const ModuleReference& reference) {
    std::array<uint8_t, sizeof(int32_t)> trial{};
    return write_displacement(trial, code_address + member.offset + reference.instruction_end,
                              reference.target);
  });
}

ModuleCopy::Linked ModuleCopy::link(uint64_t code_address, const std::vector<bool>& used) const {
  CopiedEntries copied_entries;
  for (size_t i = 0; i < members_.size(); ++i) {
    if (!used[i]) continue;
    for (const auto& [entry, redirect] : members_[i].copy.patches.redirects) {
      copied_entries[entry] =
          code_address + members_[i].offset + members_[i].copy.entry_offsets.at(redirect.block);
    }
  }
  Linked linked;
  for (size_t i = 0; i < members_.size(); ++i) {
    const auto& [copy, offset, id] = members_[i];
    linked.code.insert(linked.code.end(), copy.code.bytes.begin(), copy.code.bytes.end());
    for (const ModuleReference& reference : copy.code.references) {
      const auto copied = reference.is_jump ? copied_entries.find(reference.target) : copied_entries.end();
      write_displacement(std::span(linked.code).subspan(offset + reference.offset),
                         code_address + offset + reference.instruction_end,
                         copied == copied_entries.end() ? reference.target : copied->second);
    }
    linked.patches.push_back(used[i] ? patches_for(copy, copied_entries) : Patches{});
  }
  return linked;
}

bool is_trap_in_original(const FunctionCopy& copy, int instruction) {
  const uint64_t address = copy.function.instructions[instruction].address;
  return !copy.patches.calls_in_place.contains(instruction) &&
         std::ranges::none_of(copy.patches.redirects, [&](const auto& item) {
           const auto& [entry, redirect] = item;
           return redirect.jump_address &&
                  (address - entry < short_jump_bytes || address - *redirect.jump_address < near_jump_bytes);
         });
}

}  // namespace rafter::profile::x86
